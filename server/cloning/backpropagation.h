// A network's weights as one padded array of floats, and the gradient of its loss on a batch.
#pragma once

#include <span>
#include <vector>

#include "cloning/arithmetic.h"
#include "cloning/network.h"
#include "cloning/samples.h"

namespace understudy::cloning {

// The loss of a sample is its weight times the mean square of its outputs' errors, each in the network's output scale.
class Backpropagation {
 public:
  // Keeps the network's shape and scaling, but not its weights.
  Backpropagation(const Network& network, int batch, const Arithmetic& arithmetic);

  // Padding is zero, and so is its gradient.
  std::vector<float> Pack(const Network& network) const;
  void Unpack(std::span<const float> weights, Network& network) const;

  // The summed loss of the chosen samples, at most a batch of them.
  double Forward(std::span<const float> weights, const Samples& samples, std::span<const size_t> chosen);
  // Of what Forward last returned.
  void Backward(std::span<const float> weights, std::span<float> gradient);

 private:
  struct Layer {
    int inputs = 0;  // Both with their padding.
    int outputs = 0;
    size_t weights = 0;  // Where each begins in the array.
    size_t biases = 0;
    std::vector<float> input;  // One row a sample.
    std::vector<float> slope;  // Of the loss, to the outputs before any tanh.
  };

  Arithmetic arithmetic_;
  Eigen::ArrayXf input_mean_, input_scale_, output_mean_, inverse_output_scale_;
  std::vector<Layer> layers_;
  std::vector<float> transposed_;
  int rows_ = 0;  // Of the last batch, with padding.
};

}  // namespace understudy::cloning

// A multilayer perceptron, with the scaling of its inputs and outputs.
#pragma once

#include <span>
#include <vector>

#include "base/matrix.h"

namespace understudy::cloning {

struct Network {
  struct Layer {
    Matrix weights;  // One row an input, and one column an output.
    Vector biases;
  };

  // The first layer takes (input - input_mean) * input_scale.
  Vector input_mean;
  Vector input_scale;
  std::vector<Layer> layers;  // Each but the last is followed by tanh.
  // The result is output_mean + output * output_scale.
  Vector output_mean;
  Vector output_scale;
};

// Runs a network, which must outlive it, without allocating. For one thread at a time.
class Evaluator {
 public:
  explicit Evaluator(const Network& network);

  // Valid until the next call.
  std::span<double> operator()(std::span<const double> inputs);

 private:
  const Network& network_;
  std::vector<Vector> values_;  // The scaled inputs, and then each layer's outputs.
};

}  // namespace understudy::cloning

#include "cloning/backpropagation.h"

#include <algorithm>

namespace understudy::cloning {
namespace {

using FloatMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

int Padded(Eigen::Index size, int block) { return static_cast<int>((size + block - 1) / block * block); }

}  // namespace

Backpropagation::Backpropagation(const Network& network, int batch, const Arithmetic& arithmetic)
    : arithmetic_(arithmetic),
      input_mean_(network.input_mean.cast<float>()),
      input_scale_(network.input_scale.cast<float>()),
      output_mean_(network.output_mean.cast<float>()),
      inverse_output_scale_(network.output_scale.cwiseInverse().cast<float>()) {
  const size_t rows = Padded(batch, kRowBlock);
  int inputs = Padded(network.input_mean.size(), kRowBlock);
  size_t next = 0;
  for (const Network::Layer& layer : network.layers) {
    const int outputs = Padded(layer.biases.size(), kColumnBlock);
    const size_t size = static_cast<size_t>(inputs) * outputs;
    layers_.push_back(
        {inputs, outputs, next, next + size, std::vector<float>(rows * inputs), std::vector<float>(rows * outputs)});
    transposed_.resize(std::max(transposed_.size(), size));
    next += size + outputs;
    inputs = outputs;
  }
}

std::vector<float> Backpropagation::Pack(const Network& network) const {
  std::vector<float> weights(layers_.back().biases + layers_.back().outputs);
  for (size_t i = 0; i < layers_.size(); ++i) {
    const Network::Layer& from = network.layers[i];
    FloatMatrix::Map(&weights[layers_[i].weights], layers_[i].inputs, layers_[i].outputs)
        .topLeftCorner(from.weights.rows(), from.weights.cols()) = from.weights.cast<float>();
    Eigen::VectorXf::Map(&weights[layers_[i].biases], from.biases.size()) = from.biases.cast<float>();
  }
  return weights;
}

void Backpropagation::Unpack(std::span<const float> weights, Network& network) const {
  for (size_t i = 0; i < layers_.size(); ++i) {
    Network::Layer& to = network.layers[i];
    to.weights = FloatMatrix::Map(&weights[layers_[i].weights], layers_[i].inputs, layers_[i].outputs)
                     .topLeftCorner(to.weights.rows(), to.weights.cols())
                     .cast<double>();
    to.biases = Eigen::VectorXf::Map(&weights[layers_[i].biases], to.biases.size()).cast<double>();
  }
}

double Backpropagation::Forward(std::span<const float> weights, const Samples& samples,
                                std::span<const size_t> chosen) {
  const Eigen::Index inputs = input_mean_.size();
  const Eigen::Index outputs = output_mean_.size();
  rows_ = Padded(std::ssize(chosen), kRowBlock);
  for (size_t row = 0; row < chosen.size(); ++row) {
    Eigen::ArrayXf::Map(&layers_[0].input[row * layers_[0].inputs], inputs) =
        (Eigen::ArrayXf::Map(samples[chosen[row]].data(), inputs) - input_mean_) * input_scale_;
  }
  Layer& last = layers_.back();
  for (Layer& layer : layers_) {
    const bool hidden = &layer != &last;
    arithmetic_.multiply({.rows = rows_,
                          .columns = layer.outputs,
                          .depth = layer.inputs,
                          .a = layer.input.data(),
                          .a_row = layer.inputs,
                          .b = &weights[layer.weights],
                          .bias = &weights[layer.biases],
                          .c = hidden ? (&layer + 1)->input.data() : last.slope.data(),
                          .finish = hidden ? Product::Finish::kTanh : Product::Finish::kNothing});
  }
  double loss = 0;
  for (size_t row = 0; row < chosen.size(); ++row) {
    const std::span<const float> sample = samples[chosen[row]];
    const float weight = sample.back() / static_cast<float>(outputs);
    for (Eigen::Index j = 0; j < outputs; ++j) {
      float& output = last.slope[(row * last.outputs) + j];
      const float error = output - ((sample[inputs + j] - output_mean_[j]) * inverse_output_scale_[j]);
      loss += weight * error * error;
      output = 2 * weight * error;
    }
  }
  std::fill_n(last.slope.begin() + (std::ssize(chosen) * last.outputs), (rows_ - chosen.size()) * last.outputs, 0.0F);
  return loss;
}

void Backpropagation::Backward(std::span<const float> weights, std::span<float> gradient) {
  for (size_t i = layers_.size(); i-- > 0;) {
    const Layer& layer = layers_[i];
    arithmetic_.add_rows(layer.slope.data(), rows_, layer.outputs, &gradient[layer.biases]);
    arithmetic_.multiply({.rows = layer.inputs,
                          .columns = layer.outputs,
                          .depth = rows_,
                          .a = layer.input.data(),
                          .a_row = 1,
                          .a_step = layer.inputs,
                          .b = layer.slope.data(),
                          .c = &gradient[layer.weights]});
    if (i == 0) return;
    const int depth = i + 1 == layers_.size() ? static_cast<int>(output_mean_.size()) : layer.outputs;
    FloatMatrix::Map(transposed_.data(), depth, layer.inputs) =
        FloatMatrix::Map(&weights[layer.weights], layer.inputs, layer.outputs).leftCols(depth).transpose();
    arithmetic_.multiply({.rows = rows_,
                          .columns = layer.inputs,
                          .depth = depth,
                          .a = layer.slope.data(),
                          .a_row = layer.outputs,
                          .b = transposed_.data(),
                          .c = layers_[i - 1].slope.data(),
                          .finish = Product::Finish::kTimesSlope,
                          .activations = layer.input.data()});
  }
}

}  // namespace understudy::cloning

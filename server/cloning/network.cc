#include "cloning/network.h"

namespace understudy::cloning {

Evaluator::Evaluator(const Network& network) : network_(network), values_{network.input_mean} {
  for (const Network::Layer& layer : network.layers) values_.push_back(layer.biases);
}

std::span<double> Evaluator::operator()(std::span<const double> inputs) {
  values_[0] =
      (Vector::Map(inputs.data(), std::ssize(inputs)) - network_.input_mean).cwiseProduct(network_.input_scale);
  for (size_t i = 0; i < network_.layers.size(); ++i) {
    Vector& next = values_[i + 1];
    next = network_.layers[i].biases;
    next.noalias() += network_.layers[i].weights.transpose() * values_[i];
    // Eigen has a vector exp for doubles, but no vector tanh.
    if (i + 1 < network_.layers.size()) next = 1 - 2 / ((2 * next.array().min(20)).exp() + 1);
  }
  Vector& outputs = values_.back();
  outputs = network_.output_mean + outputs.cwiseProduct(network_.output_scale);
  return {outputs.data(), static_cast<size_t>(outputs.size())};
}

}  // namespace understudy::cloning

#include "cloning/training.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "cloning/backpropagation.h"
#include "simulation/normal_stream.h"

namespace understudy::cloning {
namespace {

constexpr double kLeastGain = 1e-3;       // A share of the validation loss. Less does not renew the patience.
constexpr double kLeastVariation = 1e-5;  // A share of a column's mean. Less is only the rounding of floats.

std::vector<size_t> Indices(const Samples& samples) {
  std::vector<size_t> indices(samples.size());
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

double TotalWeight(const Samples& samples) {
  double total = 0;
  for (size_t i = 0; i < samples.size(); ++i) total += samples[i].back();
  return total;
}

class Trainer {
 public:
  Trainer(const Network& network, const Samples& training, const Samples& validation, const TrainingOptions& options)
      : training_(training),
        validation_(validation),
        options_(options),
        passes_(network, options.batch, SupportedArithmetic().front()),
        weights_(passes_.Pack(network)),
        average_(weights_),
        gradient_(weights_.size()),
        first_moment_(weights_.size()),
        second_moment_(weights_.size()) {}

  Losses Epoch() {
    // std::shuffle's order would depend on the standard library.
    for (size_t i = order_.size(); i > 1; --i) std::swap(order_[i - 1], order_[random_.Bits() % i]);
    Losses losses;
    for (size_t first = 0; first < order_.size(); first += options_.batch) {
      losses.training += passes_.Forward(weights_, training_, Batch(order_, first)) / training_weight_;
      passes_.Backward(weights_, gradient_);
      Step();
    }
    for (size_t first = 0; first < held_out_.size(); first += options_.batch) {
      losses.validation += passes_.Forward(average_, validation_, Batch(held_out_, first)) / validation_weight_;
    }
    return losses;
  }

  void CopyTo(Network& network) const { passes_.Unpack(average_, network); }

 private:
  std::span<const size_t> Batch(std::span<const size_t> indices, size_t first) const {
    return indices.subspan(first, std::min<size_t>(options_.batch, indices.size() - first));
  }

  void Step() {
    ++steps_;
    const double correction =
        std::sqrt(1 - std::pow(Update::kSecondDecay, steps_)) / (1 - std::pow(Update::kFirstDecay, steps_));
    update_({.size = weights_.size(),
             .gradient = gradient_.data(),
             .first_moment = first_moment_.data(),
             .second_moment = second_moment_.data(),
             .weights = weights_.data(),
             .average = average_.data(),
             .rate = static_cast<float>(options_.rate * correction),
             .shrink = static_cast<float>(1 - (options_.rate * options_.weight_decay)),
             // At first the average is over the latest quarter of the steps.
             .blend = static_cast<float>(1 / std::clamp(steps_ / 4, 1.0, options_.memory))});
  }

  const Samples& training_;
  const Samples& validation_;
  const TrainingOptions& options_;
  const double training_weight_ = TotalWeight(training_);
  const double validation_weight_ = TotalWeight(validation_);
  std::vector<size_t> order_ = Indices(training_);
  const std::vector<size_t> held_out_ = Indices(validation_);
  simulation::NormalStream random_{options_.seed};
  void (*update_)(const Update&) = SupportedArithmetic().front().update;
  Backpropagation passes_;
  std::vector<float> weights_, average_, gradient_, first_moment_, second_moment_;
  double steps_ = 0;
};

}  // namespace

Network NewNetwork(const Samples& samples, std::span<const int> hidden, uint64_t seed) {
  const auto inputs = static_cast<Eigen::Index>(samples.inputs());
  const auto outputs = static_cast<Eigen::Index>(samples.outputs());
  const auto sample = [&](size_t i) { return Eigen::ArrayXf::Map(samples[i].data(), inputs + outputs).cast<double>(); };
  Eigen::ArrayXd mean = Eigen::ArrayXd::Zero(inputs + outputs);
  Eigen::ArrayXd deviation = mean;
  for (size_t i = 0; i < samples.size(); ++i) mean += sample(i);
  mean /= static_cast<double>(samples.size());
  for (size_t i = 0; i < samples.size(); ++i) deviation += (sample(i) - mean).square();
  deviation = (deviation / static_cast<double>(samples.size())).sqrt();
  const Eigen::ArrayXd least = kLeastVariation * mean.abs() + 1e-12;

  Network network{.input_mean = mean.head(inputs),
                  .input_scale = (deviation > least).select(deviation.inverse(), 0).head(inputs),
                  .output_mean = mean.tail(outputs),
                  .output_scale = deviation.max(least).tail(outputs)};
  simulation::NormalStream normal({seed, 1});
  Eigen::Index rows = inputs;
  for (size_t i = 0; i <= hidden.size(); ++i) {
    const Eigen::Index columns = i < hidden.size() ? hidden[i] : outputs;
    Matrix weights(rows, columns);
    for (double& weight : weights.reshaped()) weight = normal() / std::sqrt(3.0 * static_cast<double>(rows));
    network.layers.push_back({std::move(weights), Vector::Zero(columns)});
    rows = columns;
  }
  return network;
}

Losses Train(Network& network, const Samples& training, const Samples& validation, const TrainingOptions& options,
             const EpochListener& listener) {
  Trainer trainer(network, training, validation, options);
  Losses best{.validation = std::numeric_limits<double>::infinity()};
  double to_beat = best.validation;
  for (int epoch = 0, waited = 0; epoch < options.epochs && waited < options.patience; ++epoch, ++waited) {
    const Losses losses = trainer.Epoch();
    if (losses.validation < best.validation) {
      best = losses;
      trainer.CopyTo(network);
    }
    if (losses.validation < to_beat) {
      to_beat = (1 - kLeastGain) * losses.validation;
      waited = -1;
    }
    if (listener && !listener(losses)) break;
  }
  return best;
}

}  // namespace understudy::cloning

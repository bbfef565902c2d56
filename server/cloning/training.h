// Fits a network to samples, by Adam with early stopping.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "cloning/network.h"
#include "cloning/samples.h"

namespace understudy::cloning {

// With random weights, and scaled so that the samples' inputs and outputs have zero mean and unit variance. It ignores
// an input that never varies, since nothing can be learnt about that.
Network NewNetwork(const Samples& samples, std::span<const int> hidden, uint64_t seed);

struct TrainingOptions {
  int epochs = 200;
  int patience = 10;  // It stops after this many epochs without a gain in validation.
  int batch = 128;
  double rate = 3e-3;
  double weight_decay = 0.01;
  double memory = 200;  // The weights that are judged and kept are an average over about this many steps.
  uint64_t seed = 0;
};

// Weighted mean squared errors, with each output measured in the network's scale for it.
struct Losses {
  double training = 0;  // While the epoch's steps were taken.
  double validation = 0;
};

// Is told of each epoch, and returns whether to go on.
using EpochListener = std::function<bool(const Losses&)>;

// Leaves the network as it was after the epoch with the least validation loss, and returns that epoch's losses.
// Neither set of samples may be empty.
Losses Train(Network& network, const Samples& training, const Samples& validation, const TrainingOptions& options,
             const EpochListener& listener = nullptr);

}  // namespace understudy::cloning

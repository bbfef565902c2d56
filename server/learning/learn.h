// Learns the weights of a task's cost terms from demonstrations. The task's own weights and starts are not used.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/progress.h"
#include "learning/demonstration.h"
#include "planning/plan.h"
#include "symbolic/compiler.h"

namespace understudy::learning {

enum class Method : uint8_t { kFit, kMwal };

struct LearnOptions {
  Method method = Method::kFit;
  int iterations = 0;  // MWAL's M, or the most for the fit. 0 for the default.
  double rate = 0;     // MWAL's alpha. 0 for one that is lowered if the weights oscillate.
};

// How well plans under the learnt cost reproduce one channel of the demonstrations.
struct ChannelFit {
  double rms_error = 0;
  double explained = 0;  // The share of the channel's variance.
  double noise = 0;      // The fit's estimate of the sensor's standard deviation; NaN from MWAL.
};

struct Learnt {
  Vector weights;  // One for each cost term, summing to 1.
  // 95% intervals, which allow for the plant's `uncertainty`. Empty from MWAL.
  Vector low;
  Vector high;
  Matrix history;  // The weights at first and after each iteration, one a row.

  Demonstrations demonstrations;
  // For each demonstration, the plan under the learnt cost from its estimated start, with its outputs.
  std::vector<planning::Plan> reproductions;
  std::vector<ChannelFit> fits;  // For each channel.

  std::vector<std::string> failures;  // Why the weights should not be used; empty when they can be.
  std::vector<std::string> warnings;
  int64_t solves = 0;
  double seconds = 0;  // Without compilation.
};

absl::Status CheckOptions(const model::Task& task, const LearnOptions& options);

// Called with the weights at first and after each iteration.
using IterationListener = std::function<void(const Vector& weights)>;

absl::StatusOr<Learnt> Learn(const model::Task& task, std::span<const recording::PlantTrial> trials,
                             const LearnOptions& options, symbolic::Compiler& compiler,
                             const Observer& observer = nullptr, const IterationListener& listener = nullptr);

}  // namespace understudy::learning

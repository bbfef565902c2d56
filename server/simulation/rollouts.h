// Runs plans' feedback laws under the plant's noise.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <span>
#include <vector>

#include "base/progress.h"
#include "model/task.h"
#include "planning/plan.h"
#include "symbolic/compiler.h"

namespace understudy::simulation {

inline constexpr int kMaxRollouts = 10'000'000;

struct RolloutOptions {
  int rollouts = 1000;  // For each plan; at least 2.
  uint64_t seed = 0;
  int keep = 0;         // How many of each plan's roll-outs to return whole.
  int first_start = 0;  // The number of the first plan's start, so that a task split in parts draws the same noise.
};

// Shaped like the arrays of a plan.
struct Rollout {
  Matrix states;
  Matrix controls;
  Matrix outputs;
  double cost = 0;
};

struct RolloutSummary {
  double mean_cost = 0;  // NaN if any roll-out diverged: a mean of the rest would flatter the plan.
  double standard_error = 0;
  Vector mean_terms;  // Before weighting.
  int diverged = 0;
  Matrix state_mean;  // One row a node.
  Matrix state_deviation;
  std::vector<Rollout> kept;
};

absl::Status CheckOptions(const RolloutOptions& options);

// One summary for each plan. A roll-out's noise depends only on the seed, its start's number and its own number.
// Progress counts roll-outs.
absl::StatusOr<std::vector<RolloutSummary>> SimulatePlans(const model::Task& task,
                                                          std::span<const planning::Plan> plans,
                                                          const RolloutOptions& options, symbolic::Compiler& compiler,
                                                          const Observer& observer = nullptr);

}  // namespace understudy::simulation

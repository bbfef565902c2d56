// Plans a learnt goal on another body, and compares that with plain imitation. docs/transfer.md has the method.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "base/progress.h"
#include "learning/learn.h"
#include "model/task.h"
#include "planning/plan_task.h"
#include "transfer/comparison.h"
#include "transfer/impedance.h"

namespace understudy::transfer {

struct Transferred {
  // One plan for each demonstration, with its own number of steps and its duration.
  planning::PlannedTask planned;
  std::vector<double> durations;

  Joints joints;
  Comparison comparison;
  std::vector<std::string> warnings;
  double imitation_seconds = 0;  // Both baselines.
};

// Refuses plants whose shared states mean different things.
absl::Status CheckPlants(const model::Plant& expert, const model::Plant& learner);

// `learner` is model::CarryGoal's for `expert`, so the ratio of their durations is the time scale.
absl::StatusOr<Transferred> Transfer(const model::Task& expert, const learning::Learnt& learnt,
                                     const model::Task& learner, symbolic::Compiler& compiler,
                                     const Observer& observer = nullptr);

}  // namespace understudy::transfer

// A plan that may run on a robot: the task's movement, then a follow-through that ends in a verified stop.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <vector>

#include "base/progress.h"
#include "execution/feedback_table.h"
#include "execution/linear_models.h"
#include "model/task.h"
#include "planning/plan.h"
#include "planning/problem.h"
#include "symbolic/compiler.h"

namespace understudy::execution {

// Times are seconds from the start of the movement.
struct ExecutablePlan {
  FeedbackTable table;     // One row a step, the first at the start. The last row holds the plant at rest.
  FeedbackTable fallback;  // The same in as few rows as could be verified.
  double impact_time = 0;  // When the task's own movement ends.
  double rest_time = 0;    // From when the plant is at rest; the time of the last row.
  // The longest time between a robot's ticks, and the longest delay of its commands, that were verified.
  double longest_period = 0;
  // For each state, how far from the first row a robot may start, and how far from the table it may then stray.
  std::vector<double> start_tolerance;
  std::vector<double> tracking_tolerance;
  // For each control; infinite where it has no limit.
  std::vector<double> control_min;
  std::vector<double> control_max;
  // What a replanner needs to pose the same problem again.
  std::vector<double> stop_parameters;
};

struct PlannedExecution {
  ExecutablePlan executable;
  // The part up to the impact, as a plan of the task itself. Its cost and terms, against those of the plain plan, are
  // what stopping costs.
  planning::Plan movement;
  // For each state, the extremes over all the simulations that verified it.
  std::vector<double> least;
  std::vector<double> most;
  // For a robot that tracks the table by itself.
  std::vector<double> control_rate;
  std::vector<int> periodic;
  std::optional<LinearModels> models;  // If the plant has measurements.
};

// `plain` is the task's plan for `problem`, with no thought of stopping. A plan that cannot stop within the limits, or
// that finer simulation contradicts, is refused as FAILED_PRECONDITION, with the reason.
absl::StatusOr<PlannedExecution> PlanExecution(const model::Task& task, const planning::Problem& problem,
                                               const planning::Plan& plain, const planning::PlanOptions& options,
                                               symbolic::Compiler& compiler, const Observer& observer = nullptr);

}  // namespace understudy::execution

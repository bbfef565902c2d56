// Plans a whole task: compiles it, solves every start, and completes and checks each plan.
#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <vector>

#include "base/progress.h"
#include "model/task.h"
#include "planning/plan.h"
#include "planning/problem.h"
#include "symbolic/compiler.h"

namespace understudy::planning {

struct PlannedTask {
  std::vector<Plan> plans;  // In the order of the task's starts.
  double compile_seconds = 0;
  double solve_seconds = 0;  // The solver alone: from the first roll-out to the states, controls and gains.
  double check_seconds = 0;  // Outputs and the finer simulations.
};

// Refuses options out of range, and warm starts of the wrong number or shape or that are not finite. There may be no
// warm start, one for all starts, or one for each; each is `steps` rows of controls.
absl::Status CheckRequest(const model::Task& task, const PlanOptions& options, std::span<const Matrix> warm_starts);

// A start's plan is the same, bit for bit, whichever other starts the task has, so a caller may split them. Failing to
// converge is reported in the plan, not as an error. Progress counts starts.
absl::StatusOr<PlannedTask> PlanTask(const model::Task& task, const PlanOptions& options,
                                     std::span<const Matrix> warm_starts, symbolic::Compiler& compiler,
                                     const Observer& observer = nullptr);

// The same for problems of the caller's own making, which it has checked.
absl::StatusOr<PlannedTask> PlanProblems(const model::Task& task, std::span<const Problem> problems,
                                         const PlanOptions& options, symbolic::Compiler& compiler,
                                         const Observer& observer = nullptr);

}  // namespace understudy::planning

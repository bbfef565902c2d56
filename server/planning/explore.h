// iLQG finds the minimum nearest its first guess. This looks for lower ones from other guesses.
#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <vector>

#include "planning/solver.h"

namespace understudy::planning {

// Solves each problem from its own guess, then from as many more as `options.guesses` says, and keeps the converged
// plan with the least expected cost. The guesses are seeded by their number alone, so a plan still does not depend on
// its batch. Progress counts problems.
absl::StatusOr<std::vector<Plan>> SolveAndExplore(Solver& solver, const model::Task& task,
                                                  std::span<const Problem> problems, const PlanOptions& options,
                                                  const Observer& observer = nullptr);

}  // namespace understudy::planning

// A solver takes one number of steps, so problems of several lengths are planned in groups.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <map>
#include <span>
#include <vector>

#include "planning/plan.h"
#include "planning/problem.h"

namespace understudy::learning {

// For each number of steps, the indices that have it.
std::map<int, std::vector<size_t>> GroupsOf(std::span<const int> steps);

using Plans = absl::StatusOr<std::vector<planning::Plan>>;

// Calls `solve` for each group of problems with equal `steps`, and returns the plans in the problems' order.
Plans SolveInGroups(std::span<const planning::Problem> problems, std::span<const int> steps,
                    absl::FunctionRef<Plans(int steps, std::span<const planning::Problem>)> solve);

}  // namespace understudy::learning

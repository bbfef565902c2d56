// iLQG on many instances of one task at once.
//
// Each problem has a SIMD lane, which the next problem takes over when it finishes. Once none is waiting, spare lanes
// join the problems that are left and try their shorter steps at the same time. The arithmetic and the decisions for a
// problem are the same either way, so its plan does not depend on its batch, to the last bit.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <span>
#include <vector>

#include "base/progress.h"
#include "planning/guess.h"
#include "planning/passes.h"
#include "planning/plan.h"
#include "planning/rate_limits.h"

namespace understudy::planning {

// Holds its workspace, so keep one to solve again and again. For one thread at a time.
class Solver {
 public:
  // `program` is CompileIlqg's for this task.
  Solver(std::shared_ptr<const symbolic::Program> program, const model::Task& task);

  // Leaves each plan's outputs, message, violation and refinements unset. Fails only when cancelled. With
  // `max_iterations` zero, it only rolls out the guesses.
  absl::StatusOr<std::vector<Plan>> Solve(std::span<const Problem> problems, const PlanOptions& options,
                                          const Observer& observer = nullptr);

 private:
  class Batch;

  Solver(std::shared_ptr<const symbolic::Program> program, const model::Task& task, const model::Task& lifted);
  absl::StatusOr<std::vector<Plan>> SolveLifted(std::span<const Problem> problems, const PlanOptions& options,
                                                const Observer& observer);
  void PriceNoise(std::span<const Problem> problems, std::span<Plan> plans);

  std::optional<RateLimits> rate_limits_;  // If the task has any. All below is for the task without them.
  Passes passes_;
  Guesser guesser_;
  int steps_;
  bool noisy_;
};

}  // namespace understudy::planning

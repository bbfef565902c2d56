// Plans problems of any length for one task, again and again.
#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "planning/measure.h"
#include "planning/solver.h"

namespace understudy::learning {

class Replanner {
 public:
  // `keep_going` is asked during every solve.
  static absl::StatusOr<Replanner> Create(const model::Task& task, symbolic::Compiler& compiler,
                                          std::function<bool()> keep_going);

  // Each problem has a guess, whose rows give its steps. Once cancelled, it only rolls the guesses out, so that a
  // caller need not check every call.
  std::vector<planning::Plan> Solve(std::span<const planning::Problem> problems, const planning::PlanOptions& options);
  bool cancelled() const { return cancelled_; }
  int64_t solves() const { return solves_; }

  const planning::Measurer& measurer() const { return measurer_; }

 private:
  Replanner(model::Task task, std::shared_ptr<const symbolic::Program> program, planning::Measurer measurer,
            std::function<bool()> keep_going);

  std::vector<planning::Plan> SolveEqual(std::span<const planning::Problem> problems,
                                         const planning::PlanOptions& options);

  model::Task task_;
  std::shared_ptr<const symbolic::Program> program_;
  planning::Measurer measurer_;
  std::function<bool()> keep_going_;
  std::unique_ptr<planning::Solver> solver_;  // For `task_.steps`.
  bool cancelled_ = false;
  int64_t solves_ = 0;
};

// The same problem, to be solved from the given plan for it or for one like it.
planning::Problem WarmStarted(planning::Problem problem, const planning::Plan& plan);

}  // namespace understudy::learning

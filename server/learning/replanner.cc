#include "learning/replanner.h"

#include <utility>

#include "learning/groups.h"

namespace understudy::learning {

using planning::Plan;
using planning::Problem;

absl::StatusOr<Replanner> Replanner::Create(const model::Task& task, symbolic::Compiler& compiler,
                                            std::function<bool()> keep_going) {
  auto program = planning::CompileIlqg(task, compiler);
  if (!program.ok()) return program.status();
  auto measurer = planning::Measurer::Create(task, compiler);
  if (!measurer.ok()) return measurer.status();
  return Replanner(task, *std::move(program), *std::move(measurer), std::move(keep_going));
}

Replanner::Replanner(model::Task task, std::shared_ptr<const symbolic::Program> program, planning::Measurer measurer,
                     std::function<bool()> keep_going)
    : task_(std::move(task)),
      program_(std::move(program)),
      measurer_(std::move(measurer)),
      keep_going_(std::move(keep_going)) {}

std::vector<Plan> Replanner::Solve(std::span<const Problem> problems, const planning::PlanOptions& options) {
  std::vector<int> steps;
  for (const Problem& problem : problems) steps.push_back(static_cast<int>(problem.guess.rows()));
  return *SolveInGroups(problems, steps,
                        [&](int, std::span<const Problem> equal) { return SolveEqual(equal, options); });
}

std::vector<Plan> Replanner::SolveEqual(std::span<const Problem> problems, const planning::PlanOptions& options) {
  if (solver_ == nullptr || task_.steps != problems[0].guess.rows()) {
    task_.steps = static_cast<int>(problems[0].guess.rows());
    solver_ = std::make_unique<planning::Solver>(program_, task_);
  }
  solves_ += std::ssize(problems);
  if (!cancelled_) {
    auto plans = solver_->Solve(problems, options, [&](const Progress&) { return keep_going_(); });
    if (plans.ok()) return *std::move(plans);
    cancelled_ = true;
  }
  return *solver_->Solve(problems, {.max_iterations = 0});
}

Problem WarmStarted(Problem problem, const Plan& plan) {
  if (plan.stop == planning::Stop::kNotFinite) return problem;
  problem.guess = plan.controls;
  problem.duals = plan.duals;
  problem.guess_is_close = true;
  problem.guide = problem.start == plan.states.row(0).transpose() ? Matrix() : plan.states;
  return problem;
}

}  // namespace understudy::learning

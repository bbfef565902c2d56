#include "wire/planning.h"

#include <cmath>

#include "wire/common.h"
#include "wire/plant.h"

namespace understudy::wire {
namespace {

google::protobuf::RepeatedField<double> Repeated(const Vector& vector) {
  return {vector.data(), vector.data() + vector.size()};
}

v1::Plan::Stop ToWire(planning::Stop stop) {
  switch (stop) {
    case planning::Stop::kConverged:
      return v1::Plan::CONVERGED;
    case planning::Stop::kIterationLimit:
      return v1::Plan::ITERATION_LIMIT;
    case planning::Stop::kTimeBudget:
      return v1::Plan::TIME_BUDGET;
    case planning::Stop::kStalled:
      return v1::Plan::STALLED;
    case planning::Stop::kNotFinite:
      return v1::Plan::NOT_FINITE;
    case planning::Stop::kInfeasible:
      return v1::Plan::INFEASIBLE;
  }
  return v1::Plan::STOP_UNSPECIFIED;
}

v1::Plan::Refinement ToWire(const planning::Refinement& refinement) {
  v1::Plan::Refinement message;
  *message.mutable_final_error() = Repeated(refinement.final_error);
  message.set_relative_error(refinement.relative_error);
  message.set_worst_state(refinement.worst_state);
  message.set_cost(refinement.cost);
  return message;
}

// For a plan or a roll-out.
template <class Trajectory, class Message>
void CopyTrajectory(const Trajectory& trajectory, Message& message) {
  message.set_cost(trajectory.cost);
  *message.mutable_states() = wire::ToWire(trajectory.states);
  *message.mutable_controls() = wire::ToWire(trajectory.controls);
  *message.mutable_outputs() = wire::ToWire(trajectory.outputs);
}

}  // namespace

absl::StatusOr<planning::PlanOptions> FromWire(const v1::PlanOptions& message) {
  planning::PlanOptions options{.guesses = message.guesses(), .ignore_noise = message.ignore_noise()};
  if (message.has_tolerance()) options.tolerance = message.tolerance();
  if (message.has_max_iterations()) options.max_iterations = message.max_iterations();
  if (message.has_time_budget_seconds()) {
    if (std::isnan(message.time_budget_seconds())) return BadInput({.key = "time_budget_seconds"}, "must be a number");
    options.time_budget = absl::Seconds(message.time_budget_seconds());
  }
  return options;
}

v1::PlanOptions ToWire(const planning::PlanOptions& options) {
  v1::PlanOptions message;
  message.set_tolerance(options.tolerance);
  message.set_max_iterations(options.max_iterations);
  if (options.time_budget != absl::InfiniteDuration()) {
    message.set_time_budget_seconds(absl::ToDoubleSeconds(options.time_budget));
  }
  message.set_guesses(options.guesses);
  message.set_ignore_noise(options.ignore_noise);
  return message;
}

simulation::RolloutOptions FromWire(const v1::RolloutOptions& message) {
  simulation::RolloutOptions options{.seed = message.seed(), .keep = message.keep()};
  if (message.has_rollouts()) options.rollouts = message.rollouts();
  return options;
}

v1::RolloutOptions ToWire(const simulation::RolloutOptions& options) {
  v1::RolloutOptions message;
  message.set_rollouts(options.rollouts);
  message.set_seed(options.seed);
  message.set_keep(options.keep);
  return message;
}

v1::PlanResult DescribeTask(const model::Task& task) {
  v1::PlanResult result;
  result.set_duration(task.duration);
  result.set_steps(task.steps);
  *result.mutable_states() = Columns(task.plant.states);
  *result.mutable_controls() = Columns(task.plant.controls);
  *result.mutable_outputs() = Columns(task.plant.outputs);
  for (const model::CostTerm& cost : task.costs) {
    v1::PlanResult::Term& term = *result.add_terms();
    term.set_name(cost.name);
    term.set_weight(cost.weight);
  }
  return result;
}

v1::Plan::Violation ToWire(const planning::Violation& violation) {
  v1::Plan::Violation message;
  message.set_amount(violation.amount);
  message.set_name(violation.name);
  message.set_step(violation.step);
  return message;
}

v1::Plan ToWire(const planning::Plan& plan, double duration) {
  v1::Plan message;
  message.set_duration(duration);
  CopyTrajectory(plan, message);
  *message.mutable_gains() = ToWire(plan.gains);
  message.set_expected_cost(plan.expected_cost);
  message.set_converged(plan.converged());
  message.set_iterations(plan.iterations());
  message.set_guesses(plan.guesses);
  message.set_stop(ToWire(plan.stop));
  message.set_message(plan.message);
  *message.mutable_terms() = Repeated(plan.terms);
  for (const planning::Iteration& iteration : plan.history) {
    v1::Plan::Iteration& entry = *message.add_history();
    entry.set_cost(iteration.cost);
    entry.set_step(iteration.step);
    entry.set_regularisation(iteration.regularisation);
    entry.set_second_order(iteration.second_order);
  }
  *message.mutable_violation() = ToWire(plan.violation);
  *message.mutable_open_loop() = ToWire(plan.open_loop);
  *message.mutable_closed_loop() = ToWire(plan.closed_loop);
  return message;
}

v1::RolloutSummary ToWire(const simulation::RolloutSummary& summary) {
  v1::RolloutSummary message;
  message.set_mean_cost(summary.mean_cost);
  message.set_standard_error(summary.standard_error);
  *message.mutable_mean_terms() = Repeated(summary.mean_terms);
  message.set_diverged(summary.diverged);
  *message.mutable_state_mean() = ToWire(summary.state_mean);
  *message.mutable_state_deviation() = ToWire(summary.state_deviation);
  for (const simulation::Rollout& rollout : summary.kept) CopyTrajectory(rollout, *message.add_kept());
  return message;
}

}  // namespace understudy::wire

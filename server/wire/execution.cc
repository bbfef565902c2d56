#include "wire/execution.h"

#include <vector>

namespace understudy::wire {
namespace {

using Numbers = google::protobuf::RepeatedField<double>;

void Assign(const auto& values, auto* field) { field->Assign(values.data(), values.data() + values.size()); }
std::vector<double> ListOf(const Numbers& field) { return {field.begin(), field.end()}; }

execution::FeedbackTable TableOf(const v1::FeedbackTable& message) {
  return {ListOf(message.times()), ListOf(message.states()), ListOf(message.controls()), ListOf(message.gains()),
          message.interpolated()};
}

}  // namespace

void CopyToWire(const execution::FeedbackTable& table, v1::FeedbackTable& message) {
  Assign(table.times, message.mutable_times());
  Assign(table.states, message.mutable_states());
  Assign(table.controls, message.mutable_controls());
  Assign(table.gains, message.mutable_gains());
  message.set_interpolated(table.interpolated);
}

void CopyToWire(const execution::LinearModels& models, v1::Observer& message) {
  Assign(models.models, message.mutable_models());
  Assign(models.disturbance, message.mutable_disturbance());
  Assign(models.noise, message.mutable_noise());
  Assign(models.periodic, message.mutable_periodic());
  message.set_step(models.step);
}

v1::ExecutablePlan ToWire(const execution::PlannedExecution& execution, const planning::Plan& plain) {
  const execution::ExecutablePlan& plan = execution.executable;
  v1::ExecutablePlan message;
  CopyToWire(plan.table, *message.mutable_table());
  CopyToWire(plan.fallback, *message.mutable_fallback());
  Assign(execution.periodic, message.mutable_table()->mutable_periodic());
  Assign(execution.periodic, message.mutable_fallback()->mutable_periodic());
  if (execution.models) CopyToWire(*execution.models, *message.mutable_table()->mutable_observer());
  Assign(execution.control_rate, message.mutable_control_rate());
  message.set_impact_time(plan.impact_time);
  message.set_rest_time(plan.rest_time);
  message.set_longest_period(plan.longest_period);
  Assign(plan.start_tolerance, message.mutable_start_tolerance());
  Assign(plan.tracking_tolerance, message.mutable_tracking_tolerance());
  Assign(plan.control_min, message.mutable_control_min());
  Assign(plan.control_max, message.mutable_control_max());
  Assign(plan.stop_parameters, message.mutable_stop_parameters());
  Assign(execution.least, message.mutable_least());
  Assign(execution.most, message.mutable_most());
  message.set_plain_cost(plain.cost);
  Assign(plain.terms, message.mutable_plain_terms());
  Assign(RowOf(plain.states, plain.controls.rows()), message.mutable_plain_impact_state());
  Assign(RowOf(execution.movement.states, plain.controls.rows()), message.mutable_impact_state());
  return message;
}

execution::ExecutablePlan Stored(const v1::ExecutablePlan& message) {
  return {.table = TableOf(message.table()),
          .fallback = TableOf(message.fallback()),
          .impact_time = message.impact_time(),
          .rest_time = message.rest_time(),
          .longest_period = message.longest_period(),
          .start_tolerance = ListOf(message.start_tolerance()),
          .tracking_tolerance = ListOf(message.tracking_tolerance()),
          .control_min = ListOf(message.control_min()),
          .control_max = ListOf(message.control_max()),
          .stop_parameters = ListOf(message.stop_parameters())};
}

}  // namespace understudy::wire

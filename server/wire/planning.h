// Options and results of planning and roll-outs. An option that a message leaves unset takes the planner's default.
#pragma once

#include "model/task.h"
#include "planning/plan.h"
#include "simulation/rollouts.h"
#include "understudy/v1/planning.pb.h"

namespace understudy::wire {

absl::StatusOr<planning::PlanOptions> FromWire(const v1::PlanOptions& message);
v1::PlanOptions ToWire(const planning::PlanOptions& options);

simulation::RolloutOptions FromWire(const v1::RolloutOptions& message);
v1::RolloutOptions ToWire(const simulation::RolloutOptions& options);

// A result's times, columns and terms, without options or plans.
v1::PlanResult DescribeTask(const model::Task& task);
v1::Plan::Violation ToWire(const planning::Violation& violation);
v1::Plan ToWire(const planning::Plan& plan, double duration);
v1::RolloutSummary ToWire(const simulation::RolloutSummary& summary);

}  // namespace understudy::wire

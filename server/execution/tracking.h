// Turns a trajectory into a feedback table that tracks it and then holds the plant at rest.
#pragma once

#include "base/matrix.h"
#include "execution/feedback_table.h"
#include "execution/fine_model.h"
#include "planning/plan.h"

namespace understudy::execution {

// Typical sizes, from a plan, by which quantities in different units are compared. All are above zero.
struct Scales {
  Vector states;    // The range that each covers.
  Vector rates;     // The largest magnitude of each state's derivative.
  Vector controls;  // The distance between the limits.
  Vector limits;    // For each of the model's limits.
};
Scales ScalesOf(FineModel& model, const planning::Plan& plan);

struct RestPoint {
  Vector state;
  Vector control;
  double error = 0;  // The largest rate that is left, as a share of its scale.
};
// The rest nearest to a state and control, at least the share `room` of their scales inside their limits.
RestPoint NearestRest(FineModel& model, const Scales& scales, const Vector& state, const Vector& control, double room);

// One row for each step, until the states stay close to `rest` but not before the task's own end; then one for `rest`.
// The gains are those of time-varying LQR: the planner's own serve its cost, and need not keep the plant near the plan.
// An error of a state's whole scale is worth `stiffness` times a control's whole range.
FeedbackTable TrackingTable(FineModel& model, const Scales& scales, const planning::Plan& plan, const RestPoint& rest,
                            double stiffness);

// Every `stride` rows but the last made one, with the first's state and their mean control and gains.
FeedbackTable Thinned(const FeedbackTable& table, size_t stride);

}  // namespace understudy::execution

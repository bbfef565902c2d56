// A task, extended by a follow-through that brings the plant to rest.
//
// The task's running costs count before the impact and its final costs at it. After it, a slight cost draws the plant
// to a rest near the impact, and from the time of settling a heavy one charges for any movement. State limits and
// constraints hold throughout, with room in hand.
#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <vector>

#include "execution/tracking.h"
#include "model/task.h"
#include "planning/problem.h"

namespace understudy::execution {

struct Caution {
  double room = 0;     // The share of each limit's scale to keep clear.
  double reserve = 0;  // The share of each control's range to leave to feedback, at either end.
};

// The numbers that, with the task, determine the extended one.
std::vector<double> StopParameters(FineModel& model, const Scales& scales, const planning::Plan& plain,
                                   const RestPoint& rest, const Caution& caution, int follow_steps);

struct Stopping {
  // Refuses parameters that were not made for this task.
  static absl::StatusOr<Stopping> Create(const FineModel& model, std::span<const double> parameters);

  // Makes the problem's first step the task's step `step`. The horizon keeps its length.
  void BeginAt(int step) { problem.parameters[problem.parameters.size() - 1] = step; }

  model::Task task;
  planning::Problem problem;
};

}  // namespace understudy::execution

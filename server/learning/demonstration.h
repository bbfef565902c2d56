// Recorded trials, put on a planner's grid of time steps.
#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <string>
#include <vector>

#include "base/matrix.h"
#include "model/task.h"
#include "planning/problem.h"
#include "recording/plant_view.h"

namespace understudy::learning {

// A recorded signal that plans are compared with: a measured state, or an output that is one of the plant's
// measurements or stands in for missing states.
struct Channel {
  std::string name;
  std::string unit;
  bool is_output = false;
  int index = 0;  // Among the plant's states or outputs.
};

struct Demonstration {
  std::string name;
  double duration = 0;
  // One row a node, one column a channel. NaN where this trial has no sample.
  Matrix measured;
  // The movement in full, as well as the recording alone can tell it: smoothed where it is noisy, with commands
  // inferred from the movement if none were recorded, and within their limits.
  Matrix states;
  Matrix controls;
  Vector terms;  // Each cost term on that movement, before weighting.
  // Set if a control with a max_rate could not have reached its first recorded command from the plant's `initial`.
  Vector control_before;

  int steps() const { return static_cast<int>(controls.rows()); }
  // To be solved from this movement: from its commands and, if `guided`, about its states.
  planning::Problem AsProblem(const model::Task& task, const Vector& weights, bool guided) const;
};

struct Demonstrations {
  std::vector<Channel> channels;
  std::vector<Demonstration> trials;
  bool states_known = true;       // If not, the missing ones stay at their initial values in `states`.
  bool controls_recorded = true;  // In every trial.

  // The indices of the trials, in groups with the same number of steps, which one solver can plan together.
  std::vector<std::vector<size_t>> ByLength() const;
};

// Each trial keeps its own duration, and its time runs from zero. It has a step for each sample if they are about as
// far apart as the task's steps, and otherwise steps of about the task's length. Leaves `terms` unset.
absl::StatusOr<Demonstrations> Prepare(const model::Task& task, std::span<const recording::PlantTrial> trials);

}  // namespace understudy::learning

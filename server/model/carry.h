// A task's goal, read again for another plant.
#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <string>

#include "model/task.h"

namespace understudy::model {

// How a goal changes on its way to another plant.
struct Correspondence {
  // Expressions in the new plant's names, by "TERM", "TERM.final", "TERM.running" or the name of a constraint.
  std::map<std::string, std::string> replacements;
  // The movement takes this many times as long, and the goal's `t` runs that much slower. Steps get no longer.
  double time_scale = 1;
};

int ScaledSteps(int steps, double time_scale);

// `goal`, which was read from the file `task`, for another plant. That plant keeps all its parameters' values. The
// task's own parameters keep theirs from `goal`, and within the goal they hide any name of the plant's.
absl::StatusOr<Task> CarryGoal(const Source& task, const Task& goal, const Source& plant,
                               const Correspondence& correspondence);

}  // namespace understudy::model

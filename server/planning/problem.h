// One instance of a task: the numbers that may change without compiling again.
#pragma once

#include <vector>

#include "base/matrix.h"
#include "model/task.h"

namespace understudy::planning {

struct Problem {
  Vector start;
  Vector weights;     // One for each cost term.
  Vector parameters;  // One for each of the plant's.
  double duration = 0;
  Matrix guess;  // `steps` rows of controls, or empty for the plant's own first guess.
};

// The task as its file gives it, from `start`.
Problem ProblemFrom(const model::Task& task, const Vector& start);

// One for each of the task's starts.
std::vector<Problem> ProblemsOf(const model::Task& task);

}  // namespace understudy::planning

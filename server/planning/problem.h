// One instance of a task: the numbers that may change without compiling again.
#pragma once

#include <limits>
#include <vector>

#include "base/matrix.h"
#include "model/task.h"
#include "planning/plan.h"

namespace understudy::planning {

struct Problem {
  Vector start;
  Vector weights;     // One for each cost term.
  Vector parameters;  // One for each of the plant's.
  double duration = 0;
  // What acts until the plan begins, from which a control with a max_rate must move. Empty for the plant's `initial`.
  Vector control_before;
  Matrix guess;  // `steps` rows of controls, or empty for the plant's own first guess.
  // Optional states that go with the guess, one row a node; they need not obey the dynamics. The first roll-out is then
  // steered by feedback about them, which keeps an unstable plant, or a rough guess, in their neighbourhood.
  Matrix guide;
  Duals duals;                  // Optional, from the plan that gave the guess.
  bool guess_is_close = false;  // Whether it solves a similar problem, so that the first steps need little damping.
  // Give up, as stalled, once the cost is clearly not going to fall below this.
  double bar = std::numeric_limits<double>::infinity();
};

// The task as its file gives it, from `start`.
Problem ProblemFrom(const model::Task& task, const Vector& start);

// One for each of the task's starts.
std::vector<Problem> ProblemsOf(const model::Task& task);

}  // namespace understudy::planning

// What a caller asks of the planner, and what comes back.
#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <string>
#include <vector>

#include "base/matrix.h"

namespace understudy::planning {

struct PlanOptions {
  // Stop once a step would lower the cost by less than this share of the sum of the weighted terms' magnitudes.
  double tolerance = 1e-9;
  int max_iterations = 1000;
  // How many first guesses to solve each start from, keeping the best. 0 leaves it to the planner: one for a warm start
  // or a tolerance looser than the default; otherwise 5, or 17 if those leave doubt that the best is found.
  int guesses = 0;
  // For the whole batch. Starts that it cuts short keep the best plan so far.
  absl::Duration time_budget = absl::InfiniteDuration();
  // Plan as if the plant were quiet. The expected cost is still that under its noise.
  bool ignore_noise = false;
};

enum class Stop : uint8_t {
  kConverged,
  kIterationLimit,
  kTimeBudget,
  kStalled,     // No step lowers the cost, yet the plan is not stationary.
  kNotFinite,   // An equation, a cost or a derivative is NaN or infinite, and no recovery worked.
  kInfeasible,  // A state limit or a constraint is still broken.
};

struct Iteration {
  double cost = 0;  // After the step. The first entry of a history is the first guess.
  double step = 0;  // The share of the full step that was taken; 0 when none was.
  double regularisation = 0;
  bool second_order = false;
};

// The plan simulated again, without noise, with `kRefinementSubsteps` Runge-Kutta steps for each of its own.
inline constexpr int kRefinementSubsteps = 4;
struct Refinement {
  Vector final_error;  // For each state, where that simulation ends less where the plan does.
  // The largest final error as a share of the range that its state covers in the plan; infinite if it diverges.
  double relative_error = 0;
  int worst_state = 0;
  double cost = 0;
};

// The worst breach of a state limit or a constraint.
struct Violation {
  double amount = 0;  // In the limit's own unit; 0 when all hold.
  std::string name;
  int step = 0;
};

// The augmented Lagrangian's state, with which a similar problem can begin. Empty if no limit or kink was touched.
struct Duals {
  Matrix multipliers;  // One row a node.
  std::vector<double> penalties;
};

// With N steps, n states and m controls. The feedback law is u = clip(controls[k] + gains[k] (x - states[k])).
// Every array has its full size even when `stop` is kNotFinite, and may then hold NaN.
struct Plan {
  Matrix states;    // N + 1 by n.
  Matrix controls;  // N by m.
  Matrix outputs;   // N + 1 rows. In the last, outputs that need a control are NaN.
  Matrix gains;     // N by m * n: each row is an m by n matrix, row by row.
  Vector terms;     // Each cost term's value before weighting.
  double cost = 0;  // J without noise.
  double expected_cost = 0;
  Stop stop = Stop::kStalled;
  std::string message;             // Why it did not converge, for people; empty when it did.
  std::vector<Iteration> history;  // One entry more than there were iterations.
  int guesses = 1;                 // How many were tried. The history is that of the best.
  Duals duals;
  Violation violation;
  Refinement open_loop;    // Replaying the controls.
  Refinement closed_loop;  // Under the feedback law.

  bool converged() const { return stop == Stop::kConverged; }
  int iterations() const { return static_cast<int>(history.size()) - 1; }
};

}  // namespace understudy::planning

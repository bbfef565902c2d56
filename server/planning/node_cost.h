// The cost of one node of a trajectory, as the augmented Lagrangian sees it. Each constraint or kink g is replaced by
//
//   -force * g - (force - multiplier)^2 / (2 penalty),   force = clamp(multiplier - penalty * g, least, most),
//
// which is smooth, and exact once the force equals the multiplier.
#pragma once

#include <span>
#include <vector>

#include "planning/equations.h"
#include "planning/kinks.h"
#include "planning/riccati.h"

namespace understudy::planning {

class NodeCost {
 public:
  // The running cost of a step or, `at_end`, the final cost. Constraints that need a control do not apply there.
  NodeCost(const Equations& eq, bool at_end);

  // How many multipliers the task has: for the constraints, then the running kinks, then the final ones.
  size_t size() const { return kinks_.size(); }
  // Call before asking for anything but `terms`.
  void Bind(std::span<const Expr> multipliers, std::span<const Expr> penalties);

  const Exprs& terms() const { return terms_; }  // Before weighting.
  Expr surcharge() const { return surcharge_; }  // What the replacement adds to the weighted terms.
  // For each multiplier; zero where it does not apply.
  const Exprs& values() const { return values_; }
  const Exprs& forces() const { return forces_; }
  const Exprs& residuals() const { return residuals_; }  // Zero when the force is the multiplier; in the unit of g.

  // With a positive semidefinite Hessian: Gauss-Newton, and the convex part of each constraint's own curvature.
  Quadratic Model() const;
  // The lower triangle of the exact Hessian less the model's.
  Exprs LeftOut() const;

 private:
  Exprs terms_;
  Exprs variables_;
  Expr cost_;
  Expr smooth_;
  std::vector<Kink> kinks_;
  Expr surcharge_;
  Exprs values_;
  Exprs forces_;
  Exprs residuals_;
  Exprs stiffnesses_;
  Exprs fixed_forces_;  // Stand in for the forces while differentiating.
  Expr lagrangian_;
};

}  // namespace understudy::planning

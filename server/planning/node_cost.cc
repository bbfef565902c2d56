#include "planning/node_cost.h"

#include "symbolic/derivatives.h"
#include "symbolic/traverse.h"

namespace understudy::planning {

using symbolic::Dot;
using symbolic::Substitute;

NodeCost::NodeCost(const Equations& eq, bool at_end) : variables_(at_end ? eq.x : symbolic::Join({eq.x, eq.u})) {
  for (const Constraint& constraint : eq.Constraints(eq.x, eq.u)) {
    kinks_.push_back(at_end && !constraint.at_end ? Kink{} : Kink{constraint.value, 0, model::kUnlimited});
  }
  const Exprs running = AddScaled(Exprs(eq.weights.size()), eq.dt, eq.RunningTerms(eq.x, eq.u, eq.t));
  for (const bool final : {false, true}) {
    const Exprs terms = final ? eq.FinalTerms(eq.x) : running;
    const SplitCost split = SplitAtKinks(Dot(eq.weights, terms), symbolic::Join({eq.x, eq.u}));
    for (const Kink& kink : split.kinks) kinks_.push_back(final == at_end ? kink : Kink{});
    if (final != at_end) continue;
    terms_ = terms;
    smooth_ = split.smooth;
  }
  cost_ = Dot(eq.weights, terms_);
}

void NodeCost::Bind(std::span<const Expr> multipliers, std::span<const Expr> penalties) {
  surcharge_ = smooth_ - cost_;
  values_ = forces_ = residuals_ = stiffnesses_ = Exprs(size());
  for (size_t i = 0; i < size(); ++i) {
    const auto& [value, least, most] = kinks_[i];
    if (most.Is(0)) continue;
    const Expr pull = multipliers[i] - penalties[i] * value;
    const bool capped = !most.Is(model::kUnlimited);
    values_[i] = value;
    forces_[i] = capped ? Clamp(pull, least, most) : Max(least, pull);
    stiffnesses_[i] = Select((pull > least) & (capped ? pull < most : 1), penalties[i], 0);
    residuals_[i] = (forces_[i] - multipliers[i]) / penalties[i];
    surcharge_ -= forces_[i] * value + (forces_[i] - multipliers[i]) * residuals_[i] / 2;
  }
  fixed_forces_ = variables_.front().graph()->Variables(size());
  lagrangian_ = smooth_ - Dot(fixed_forces_, values_);
}

Quadratic NodeCost::Model() const {
  ExprMatrix hessian = symbolic::ConvexHessian(lagrangian_, variables_);
  symbolic::AddOuterProducts(symbolic::Jacobian(values_, variables_), stiffnesses_, hessian);
  return {Substitute(symbolic::Gradient(lagrangian_, variables_), fixed_forces_, forces_),
          ExprMatrix::Symmetric(variables_.size(), Substitute(hessian.Lower(), fixed_forces_, forces_))};
}

Exprs NodeCost::LeftOut() const {
  const Exprs exact = symbolic::Hessian(lagrangian_, variables_).Lower();
  const Exprs convex = symbolic::ConvexHessian(lagrangian_, variables_).Lower();
  return Substitute(AddScaled(exact, -1, convex), fixed_forces_, forces_);
}

}  // namespace understudy::planning

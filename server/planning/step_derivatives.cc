#include "planning/step_derivatives.h"

#include <algorithm>

#include "symbolic/derivatives.h"
#include "symbolic/traverse.h"

namespace understudy::planning {
namespace {

using symbolic::Dot;
using symbolic::ExprMatrix;
using symbolic::Jacobian;
using symbolic::Join;
using symbolic::Substitute;

// Beyond this many states and controls, the exact curvature of a Runge-Kutta step costs more than it saves.
constexpr size_t kMostForExactCurvature = 6;

// The derivatives of the plant's rates at (eq.x, eq.u) and a time. The accelerations a of links make an imbalance
// r(z, a) zero, so da/dz = M^-1 dr/dz, and that is far cheaper than differentiating the algorithm that finds them.
class RateDerivatives {
 public:
  RateDerivatives(const Equations& eq, Expr time)
      : z_(Join({eq.x, eq.u})), rates_(eq.Rates(eq.x, eq.u, time)), joints_(rates_.size(), -1) {
    const model::InverseDynamics& links = eq.task.plant.inverse_dynamics;
    unknowns_ = eq.dt.graph()->Variables(links.unknowns.size());
    accelerations_ = eq.At(links.accelerations, eq.x, eq.u, time);
    imbalances_ = eq.At(links.imbalances, eq.x, eq.u, time, unknowns_);
    response_ = ExprMatrix::Symmetric(unknowns_.size(), eq.At(links.response, eq.x, eq.u, time));
    for (size_t i = 0; i < rates_.size(); ++i) {
      const auto found = std::ranges::find_if(accelerations_, [&](Expr value) { return value.SameAs(rates_[i]); });
      if (found == accelerations_.end()) continue;
      joints_[i] = static_cast<int>(found - accelerations_.begin());
      rates_[i] = 0;
    }
  }

  ExprMatrix First() const {
    ExprMatrix slopes = Jacobian(rates_, z_);
    const ExprMatrix of_joints = JointSlopes();
    for (int i = 0; i < slopes.rows(); ++i) {
      for (int j = 0; j < slopes.cols() && joints_[i] >= 0; ++j) slopes(i, j) = of_joints(joints_[i], j);
    }
    return slopes;
  }

  // Of weights . rates. With pulls = M^-1 weights held fixed, the links' part is that of pulls . r(z, a(z)) less its
  // term in the second derivative of a.
  ExprMatrix Second(const Exprs& weights) const {
    Exprs on_joints(unknowns_.size());
    for (size_t i = 0; i < joints_.size(); ++i) {
      if (joints_[i] >= 0) on_joints[joints_[i]] += weights[i];
    }
    Exprs pulls;
    for (int k = 0; k < response_.rows(); ++k) pulls.push_back(Dot(response_.Row(k), on_joints));
    const Exprs held = z_[0].graph()->Variables(pulls.size());
    const Expr sum = Dot(weights, rates_) + Dot(held, imbalances_);
    const ExprMatrix all = Jacobian(symbolic::Gradient(sum, Join({z_, unknowns_})), z_);
    const ExprMatrix known(all.rows(), all.cols(),
                           Substitute(all.entries(), Join({unknowns_, held}), Join({accelerations_, pulls})));
    const auto mixed = [&](size_t by) {
      const Exprs column = known.Column(by);
      return Exprs(column.begin() + std::ssize(z_), column.end());
    };
    const ExprMatrix slopes = JointSlopes();
    ExprMatrix hessian(z_.size(), z_.size());
    for (size_t i = 0; i < z_.size(); ++i) {
      for (size_t j = 0; j <= i; ++j) {
        hessian.SetSymmetric(i, j, Dot(mixed(i), slopes.Column(j), Dot(mixed(j), slopes.Column(i), known(i, j))));
      }
    }
    return hessian;
  }

 private:
  ExprMatrix JointSlopes() const {
    const ExprMatrix imbalance = Jacobian(imbalances_, z_);
    ExprMatrix slopes(unknowns_.size(), z_.size());
    for (int j = 0; j < slopes.cols(); ++j) {
      for (int k = 0; k < slopes.rows(); ++k) slopes(k, j) = Dot(response_.Row(k), imbalance.Column(j));
    }
    return {unknowns_.size(), z_.size(), Substitute(slopes.entries(), unknowns_, accelerations_)};
  }

  Exprs z_;
  Exprs rates_;              // Zero for those that are a joint's acceleration.
  std::vector<int> joints_;  // For each rate, which acceleration it is, or -1.
  Exprs unknowns_;
  Exprs accelerations_;
  Exprs imbalances_;
  ExprMatrix response_{0, 0};
};

// The derivatives of x + seconds * rates.
ExprMatrix Advanced(const ExprMatrix& rates, Expr seconds) {
  ExprMatrix slopes(rates.rows(), rates.cols(), AddScaled(Exprs(rates.entries().size()), seconds, rates.entries()));
  for (int i = 0; i < slopes.rows(); ++i) slopes(i, i) += 1;
  return slopes;
}

// Chains the stages' own Jacobians, which are sparse inside, where carrying every direction through would be dense.
ExprMatrix StagedJacobian(const Equations& eq) {
  ExprMatrix slopes = RateDerivatives(eq, eq.t).First();
  if (eq.task.integrator == model::Integrator::kEuler) return Advanced(slopes, eq.dt);
  const size_t n = eq.x.size();
  Exprs rates = eq.Rates(eq.x, eq.u, eq.t);
  Exprs sum = slopes.entries();
  for (const auto& [ahead, weight] : {std::pair(eq.dt / 2, 2.0), {eq.dt / 2, 2.0}, {eq.dt, 1.0}}) {
    const Exprs state = AddScaled(eq.x, ahead, rates);
    const ExprMatrix before = Advanced(slopes, ahead);
    const ExprMatrix own(n, slopes.cols(),
                         Substitute(RateDerivatives(eq, eq.t + ahead).First().entries(), eq.x, state));
    for (int j = 0; j < slopes.cols(); ++j) {
      for (size_t i = 0; i < n; ++i) slopes(i, j) = Dot(own.Row(i).first(n), before.Column(j), j < n ? 0 : own(i, j));
    }
    rates = eq.Rates(state, eq.u, eq.t + ahead);
    sum = AddScaled(sum, weight, slopes.entries());
  }
  return Advanced({n, n + eq.u.size(), sum}, eq.dt / 6);
}

}  // namespace

ExprMatrix StepJacobian(const Equations& eq) {
  if (!eq.task.plant.inverse_dynamics.unknowns.empty()) return StagedJacobian(eq);
  return Jacobian(eq.Next(eq.x, eq.u), Join({eq.x, eq.u}));
}

ExprMatrix StepCurvature(const Equations& eq, const Exprs& costate) {
  const Exprs z = Join({eq.x, eq.u});
  const bool euler = eq.task.integrator == model::Integrator::kEuler;
  if (eq.task.plant.inverse_dynamics.unknowns.empty() && (euler || z.size() <= kMostForExactCurvature)) {
    return symbolic::Hessian(Dot(costate, eq.Next(eq.x, eq.u)), z);
  }
  const Exprs weights = AddScaled(Exprs(costate.size()), eq.dt, costate);
  if (euler) return RateDerivatives(eq, eq.t).Second(weights);
  const Exprs middle = AddScaled(eq.x, eq.dt / 2, eq.Rates(eq.x, eq.u, eq.t));
  const Exprs lower = RateDerivatives(eq, eq.t + eq.dt / 2).Second(weights).Lower();
  return ExprMatrix::Symmetric(z.size(), Substitute(lower, eq.x, middle));
}

}  // namespace understudy::planning

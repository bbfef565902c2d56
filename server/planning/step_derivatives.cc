#include "planning/step_derivatives.h"

#include <algorithm>
#include <array>

#include "symbolic/derivatives.h"
#include "symbolic/loops.h"
#include "symbolic/traverse.h"

namespace understudy::planning {
namespace {

using symbolic::Dot;
using symbolic::ExprMatrix;
using symbolic::Jacobian;
using symbolic::Join;
using symbolic::Substitute;

// From this many states on, the derivatives of a whole Runge-Kutta step take too long to compile in one piece.
constexpr size_t kLeastStatesForStages = 20;
// In operations. A loop over the stages works out their rates a second time, so it pays only for a large plant.
constexpr size_t kWorthLoopingStages = 30'000;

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
    const Exprs pulls = Product(response_, on_joints);
    const Exprs held = z_[0].graph()->Variables(pulls.size());
    const Expr sum = Dot(weights, rates_) + Dot(held, imbalances_);
    const ExprMatrix all = Jacobian(symbolic::Gradient(sum, Join({z_, unknowns_})), z_);
    const ExprMatrix known(all.rows(), all.cols(),
                           Substitute(all.entries(), Join({unknowns_, held}), Join({accelerations_, pulls})));
    const size_t size = z_.size();
    const ExprMatrix mixed(unknowns_.size(), size, Join({std::span(known.entries()).subspan(size * size)}));
    const ExprMatrix through = Product(mixed.Transposed(), JointSlopes());
    ExprMatrix hessian(size, size);
    for (size_t i = 0; i < size; ++i) {
      for (size_t j = 0; j <= i; ++j) hessian.SetSymmetric(i, j, known(i, j) + through(i, j) + through(j, i));
    }
    return hessian;
  }

 private:
  ExprMatrix JointSlopes() const {
    const ExprMatrix imbalance = Jacobian(imbalances_, z_);
    return Product(response_,
                   {unknowns_.size(), z_.size(), Substitute(imbalance.entries(), unknowns_, accelerations_)});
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
  if (eq.task.integrator == model::Integrator::kEuler) return Advanced(RateDerivatives(eq, eq.t).First(), eq.dt);
  const Exprs point = Join({eq.x, eq.dt.graph()->Variables(1)});  // A state and a time.
  const ExprMatrix first = RateDerivatives(eq, point.back()).First();
  const size_t n = eq.x.size();
  const size_t held = eq.task.held_states;
  const size_t size = first.cols();
  const std::array<Expr, 4> aheads = {0, eq.dt / 2, eq.dt / 2, eq.dt};
  const std::array<double, 4> weights = {1, 2, 2, 1};
  std::vector<Exprs> stages = {Join({eq.x, Exprs{eq.t}})};
  for (const Expr ahead : std::span(aheads).subspan(1)) {
    Exprs rates = eq.Rates(Join({std::span(stages.back()).first(n)}), eq.u, stages.back()[n]);
    std::ranges::fill(std::span(rates).last(held), 0);
    stages.push_back(Join({AddScaled(eq.x, ahead, rates), Exprs{eq.t + ahead}}));
  }
  const std::vector<Exprs> owns = symbolic::Map(
      stages, [&](const Exprs& stage) { return Substitute(first.entries(), point, stage); }, kWorthLoopingStages);

  ExprMatrix slopes(n, size, owns[0]);
  Exprs sum = owns[0];
  for (size_t stage = 1; stage < stages.size(); ++stage) {
    const ExprMatrix own(n, size, owns[stage]);
    const ExprMatrix by_state = ExprMatrix::OfColumns(std::span<const Exprs>(own.Columns()).first(n - held));
    const ExprMatrix moving(n - held, size, Join({std::span(slopes.entries()).first((n - held) * size)}));
    slopes = {n, size, AddScaled(own.entries(), aheads[stage], Product(by_state, moving).entries())};
    sum = AddScaled(sum, weights[stage], slopes.entries());
  }
  return Advanced({n, size, sum}, eq.dt / 6);
}

}  // namespace

ExprMatrix StepJacobian(const Equations& eq) {
  const bool staged = !eq.task.plant.inverse_dynamics.unknowns.empty() || eq.x.size() >= kLeastStatesForStages;
  return staged ? StagedJacobian(eq) : Jacobian(eq.Next(eq.x, eq.u), Join({eq.x, eq.u}));
}

ExprMatrix StepCurvature(const Equations& eq, const Exprs& costate) {
  const Exprs z = Join({eq.x, eq.u});
  const bool euler = eq.task.integrator == model::Integrator::kEuler;
  if (eq.task.plant.inverse_dynamics.unknowns.empty() && euler) {
    return symbolic::Hessian(Dot(costate, eq.Next(eq.x, eq.u)), z);
  }
  const Exprs weights = AddScaled(Exprs(costate.size()), eq.dt, costate);
  if (euler) return RateDerivatives(eq, eq.t).Second(weights);
  const Exprs middle = AddScaled(eq.x, eq.dt / 2, eq.Rates(eq.x, eq.u, eq.t));
  const Exprs lower = RateDerivatives(eq, eq.t + eq.dt / 2).Second(weights).Lower();
  return ExprMatrix::Symmetric(z.size(), Substitute(lower, eq.x, middle));
}

}  // namespace understudy::planning

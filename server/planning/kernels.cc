#include "planning/kernels.h"

#include <cmath>

#include "planning/equations.h"
#include "planning/riccati.h"
#include "symbolic/derivatives.h"
#include "symbolic/traverse.h"

namespace understudy::planning {
namespace {

using symbolic::Dot;
using symbolic::Join;
using symbolic::KernelSource;
using symbolic::Op;

// Added to Q_uu as a share of its trace, so that controls with the same effect never make it singular.
constexpr double kRidge = 1e-11;

bool IsCostly(Op op) {
  return op == Op::kReciprocal || op == Op::kSqrt || (op >= Op::kSin && op <= Op::kLog) || op == Op::kPow ||
         op == Op::kAtan2;
}

// The cost of one node, with the augmented Lagrangian's penalty on its constraints.
struct NodeCost {
  Exprs terms;
  Expr penalty;
  Exprs residuals;    // How far each constraint and its multiplier are from feasible and complementary.
  Exprs multipliers;  // After an update.
  Expr total;
};

class Tracer {
 public:
  Tracer(const model::Task& task, symbolic::Graph& graph)
      : graph_(graph),
        eq_(task, graph),
        n_(eq_.x.size()),
        m_(eq_.u.size()),
        z_(Join({eq_.x, eq_.u})),
        constraints_(eq_.Constraints(eq_.x, eq_.u)),
        settings_(graph.Variables(Setting::kPenalties + constraints_.size())),
        multipliers_(graph.Variables(constraints_.size())),
        stage_(Join({Exprs{eq_.step}, multipliers_})),
        sums_(graph.Variables(Sum::kTerms + task.costs.size() + constraints_.size())),
        totals_(graph.Variables(Total::kCount)),
        value_(Quadratic::Variables(graph, n_)),
        expansion_(Quadratic::Variables(graph, n_ + m_)),
        working_set_{graph.Variables(m_), graph.Variables(m_)},
        face_(FaceSolution::Variables(graph, m_)),
        feedforward_(graph.Variables(m_)),
        gains_(graph.Variables(m_ * n_)),
        next_(eq_.Next(eq_.x, eq_.u)),
        running_(CostOf(AddScaled(Exprs(task.costs.size()), eq_.dt, eq_.RunningTerms(eq_.x, eq_.u, eq_.t)), false)),
        final_(CostOf(eq_.FinalTerms(eq_.x), true)) {
    for (const Exprs& column : eq_.Noise(eq_.x, eq_.u)) {
      noise_.push_back(AddScaled(Exprs(n_), settings_[Setting::kNoise], column));
    }
    noise_cost_ = NoiseCost(noise_, value_.hessian);
    const Exprs entries = value_.hessian.Lower();
    for (const Expr& node : symbolic::Reachable({&noise_cost_, 1})) {
      if (std::ranges::any_of(entries, [&](Expr entry) { return entry.SameAs(node); })) noise_prices_.push_back(node);
    }
    for (size_t i = 0; i < m_; ++i) {
      const model::Signal& control = task.plant.controls[i];
      limits_.push_back(std::isfinite(control.min) ? graph.Variable() : control.min);
    }
    for (size_t i = 0; i < m_; ++i) {
      const model::Signal& control = task.plant.controls[i];
      limits_.push_back(std::isfinite(control.max) ? graph.Variable() : control.max);
    }
  }

  symbolic::ProgramSource Trace() {
    const Quadratic cost{symbolic::Gradient(running_.total, z_), symbolic::ConvexHessian(running_.total, z_)};
    std::vector<NoiseColumn> noise;
    for (const Exprs& column : noise_) noise.push_back({column, symbolic::Jacobian(column, z_)});
    const Quadratic expansion = Regularised(Expand(cost, symbolic::Jacobian(next_, z_), noise, value_));
    const Exprs expansion_out = Join({expansion.Flat(), Limits()});
    const Exprs totals_out =
        With(totals_, Total::kSurcharge, totals_[Total::kSurcharge] + running_.penalty + noise_cost_);
    const BoxQp first = Qp(expansion, Limits());
    const Exprs set_out = FirstWorkingSet(first).Flat();
    const Exprs local_model =
        symbolic::Frontier(Join({expansion_out, totals_out, set_out}),
                           Join({value_.Flat(), totals_, Exprs{settings_[Setting::kRegularisation]}}));
    Exprs local = local_model;
    std::erase_if(local, std::mem_fn(&Expr::is_invariant));
    const Exprs curved = Join({Curved(cost).Flat(), limits_});
    node_ = Join({z_, Costly(Join({local, curved}))});

    std::vector<KernelSource> kernels(static_cast<size_t>(Step::kCount));
    const auto define = [&](Step step, KernelSource source) { kernels[static_cast<size_t>(step)] = std::move(source); };
    const Exprs stored_expansion = Join({expansion_.Flat(), limits_});
    const Exprs policy = Join({feedforward_, gains_});
    define(Step::kRollOut, RollOut());
    define(Step::kRollOutEnd, RollOutEnd());
    define(Step::kCommit, Commit());
    define(Step::kTerminal, Terminal());
    define(Step::kLinearise, {{settings_}, {stage_}, {node_}, {{}, local}});
    define(Step::kExpand, {{settings_},
                           {local},
                           {value_.Flat()},
                           {{}, expansion_out},
                           {{}, set_out},
                           {policy, Join({policy, noise_prices_})},
                           {totals_, totals_out}});
    define(Step::kCurvature, {{settings_}, {stage_}, {node_}, {value_.Flat()}, {stored_expansion, curved}});
    const BoxQp qp = Qp(expansion_, limits_);
    FaceSolution face = SolveFace(qp, working_set_);
    face.pending = face.pending & totals_[Total::kSound];
    define(Step::kSolveFace, {{settings_}, {stored_expansion}, {working_set_.Flat()}, {{}, face.Flat()}, {totals_}});
    define(
        Step::kMove,
        {{settings_}, {stored_expansion}, {working_set_.Flat(), Move(qp, working_set_, face_).Flat()}, {face_.Flat()}});
    define(Step::kBackUp, BackUp());
    if (!noise_.empty()) {
      ExprMatrix gains(m_, n_);
      for (size_t i = 0; i < gains_.size(); ++i) gains(i / n_, i % n_) = gains_[i];
      define(Step::kFollow, {{stored_expansion}, {policy}, {{}, Follow(expansion_, gains).Flat()}});
    }
    define(Step::kMultipliers, Multipliers(running_, node_));
    define(Step::kMultipliersEnd, Multipliers(final_, eq_.x));
    return {eq_.parameters, kernels};
  }

 private:
  static Exprs With(Exprs slots, size_t index, Expr value) {
    slots[index] = value;
    return slots;
  }

  NodeCost CostOf(const Exprs& terms, bool at_end) const {
    NodeCost cost{.terms = terms, .residuals = Exprs(constraints_.size()), .multipliers = multipliers_};
    for (size_t i = 0; i < constraints_.size(); ++i) {
      if (at_end && !constraints_[i].at_end) continue;
      const Expr penalty = settings_[Setting::kPenalties + i];
      const Expr shift = multipliers_[i] / penalty;
      const Expr breach = Max(0, shift - constraints_[i].value);
      cost.penalty += penalty / 2 * (breach * breach - shift * shift);
      cost.residuals[i] = Abs(breach - shift);
      cost.multipliers[i] = penalty * breach;
    }
    cost.total = Dot(eq_.weights, terms, cost.penalty);
    return cost;
  }

  // The costly values that both the roll-out and `backward` need.
  Exprs Costly(const Exprs& backward) const {
    const Exprs forward = symbolic::Reachable(Join({next_, running_.terms, Exprs{noise_cost_}}));
    absl::flat_hash_map<int, bool> available;
    for (const Expr& node : forward) {
      if (node.is_invariant() || !IsCostly(node.op())) continue;
      available[node.id()] = true;
      // One call gives both a sine and its cosine.
      if (node.op() == Op::kSin) available[Cos(node.operand(0)).id()] = true;
      if (node.op() == Op::kCos) available[Sin(node.operand(0)).id()] = true;
    }
    const auto is_available = [&](Expr node) { return available.contains(node.id()); };
    Exprs needed = symbolic::Reachable(backward, is_available);
    std::erase_if(needed, std::not_fn(is_available));
    return needed;
  }

  // How far each control may move down, then up.
  Exprs Limits() const {
    Exprs limits = limits_;
    for (size_t i = 0; i < m_; ++i) {
      const model::Signal& control = eq_.task.plant.controls[i];
      if (std::isfinite(control.min)) limits[i] = control.min - eq_.u[i];
      if (std::isfinite(control.max)) limits[m_ + i] = control.max - eq_.u[i];
    }
    return limits;
  }

  BoxQp Qp(const Quadratic& expansion, const Exprs& limits) const {
    BoxQp qp{{expansion.gradient.begin() + n_, expansion.gradient.end()},
             ExprMatrix(m_, m_),
             {limits.begin(), limits.begin() + m_},
             {limits.begin() + m_, limits.end()},
             settings_[Setting::kNegligible]};
    for (size_t i = 0; i < m_; ++i) {
      for (size_t j = 0; j < m_; ++j) qp.hessian(i, j) = expansion.hessian(n_ + i, n_ + j);
    }
    return qp;
  }

  Quadratic Regularised(Quadratic expansion) const {
    const auto& controls = eq_.task.plant.controls;
    Expr weight = settings_[Setting::kRegularisation];
    for (size_t i = 0; i < m_; ++i)
      weight += kRidge * std::pow(Range(controls[i]), 2) * expansion.hessian(n_ + i, n_ + i);
    for (size_t i = 0; i < m_; ++i) expansion.hessian(n_ + i, n_ + i) += weight / std::pow(Range(controls[i]), 2);
    return expansion;
  }

  // A lane that wants none of the correction is unharmed by a NaN in it.
  Expr Blend(Expr entry, Expr correction) const {
    const Expr share = settings_[Setting::kSecondOrder];
    return Select(share, entry + share * correction, entry);
  }

  // Adds what Gauss-Newton leaves out, in the lanes that ask for it.
  Quadratic Curved(const Quadratic& cost) const {
    ExprMatrix exact(0, 0);
    if (eq_.task.integrator == model::Integrator::kEuler || n_ + m_ <= 6) {
      exact = symbolic::Hessian(Dot(value_.gradient, next_, running_.total), z_);
    } else {
      const Exprs at = graph_.Variables(n_);
      const Exprs middle = AddScaled(eq_.x, eq_.dt / 2, eq_.Rates(eq_.x, eq_.u, eq_.t));
      const Expr pull = eq_.dt * Dot(value_.gradient, eq_.Rates(at, eq_.u, eq_.t + eq_.dt / 2));
      const ExprMatrix dynamics = ExprMatrix::Symmetric(
          n_ + m_, symbolic::Substitute(symbolic::Hessian(pull, Join({at, eq_.u})).Lower(), at, middle));
      exact =
          ExprMatrix::Symmetric(n_ + m_, AddScaled(symbolic::Hessian(running_.total, z_).Lower(), 1, dynamics.Lower()));
    }
    Quadratic curved = expansion_;
    for (size_t i = 0; i < n_ + m_; ++i) {
      for (size_t j = 0; j <= i; ++j) {
        curved.hessian.SetSymmetric(i, j, Blend(curved.hessian(i, j), exact(i, j) - cost.hessian(i, j)));
      }
    }
    return curved;
  }

  Exprs Summed(const NodeCost& cost, Expr noise_cost) const {
    Exprs sums = With(sums_, Sum::kSurcharge, sums_[Sum::kSurcharge] + cost.penalty + noise_cost);
    auto sum = sums.begin() + Sum::kTerms;
    for (const Expr& term : cost.terms) *sum++ += term;
    for (const Expr& residual : cost.residuals) {
      if (!residual.Is(0)) *sum = Max(*sum, residual);
      ++sum;
    }
    return sums;
  }

  KernelSource RollOut() const {
    const Exprs reference = graph_.Variables(n_);
    const Exprs old_control = graph_.Variables(m_);
    Exprs control =
        eq_.FeedbackLaw(AddScaled(old_control, settings_[Setting::kStepSize], feedforward_), gains_, reference, eq_.x);
    for (size_t i = 0; i < m_; ++i) control[i] = Select(settings_[Setting::kOpenLoop], old_control[i], control[i]);
    const Exprs all = symbolic::Substitute(Join({node_, next_, Summed(running_, noise_cost_)}), eq_.u, control);
    const auto next = all.begin() + static_cast<int>(node_.size());
    const auto sums = next + static_cast<int>(n_);
    return {{settings_},
            {stage_},
            {Join({reference, old_control})},
            {Join({feedforward_, gains_, noise_prices_})},
            {eq_.x, {all.begin(), next}},
            {{}, {next, sums}},
            {sums_, {sums, all.end()}}};
  }

  KernelSource RollOutEnd() const {
    Exprs sums = Summed(final_, 0);
    for (const Expr& state : eq_.x) sums[Sum::kEndSize] += Abs(state);
    return {{settings_}, {stage_}, {eq_.x}, {sums_, sums}};
  }

  KernelSource Commit() const {
    const Exprs old = graph_.Variables(node_.size());
    const Exprs candidate = graph_.Variables(node_.size());
    Exprs chosen = old;
    for (size_t i = 0; i < old.size(); ++i) {
      chosen[i] = Select(settings_[Setting::kKeep], old[i], Lane(candidate[i], settings_[Setting::kSource]));
    }
    return {{settings_}, {old, chosen}, {candidate}};
  }

  KernelSource Terminal() const {
    Quadratic value{symbolic::Gradient(final_.total, eq_.x), symbolic::ConvexHessian(final_.total, eq_.x)};
    const ExprMatrix exact = symbolic::Hessian(final_.total, eq_.x);
    for (size_t i = 0; i < n_; ++i) {
      for (size_t j = 0; j <= i; ++j) {
        value.hessian.SetSymmetric(i, j, Blend(value.hessian(i, j), exact(i, j) - value.hessian(i, j)));
      }
    }
    return {{settings_},
            {stage_},
            {eq_.x},
            {{}, value.Flat()},
            {totals_, With(totals_, Total::kSurcharge, final_.penalty)}};
  }

  KernelSource BackUp() const {
    const Backup backup = Minimise(expansion_, face_.factor, face_.point);
    const Expr slope = Dot(face_.point, std::span(expansion_.gradient).subspan(n_));
    Exprs totals = totals_;
    totals[Total::kSound] = totals[Total::kSound] & face_.convex & !face_.pending;
    totals[Total::kSlope] += slope;
    totals[Total::kCurvature] += Dot(face_.point, face_.gradient) - slope;
    for (size_t i = 0; i < m_; ++i) {
      totals[Total::kMovement] += Pow(face_.point[i] / Range(eq_.task.plant.controls[i]), 2);
    }
    return {{expansion_.Flat()},
            {face_.Flat()},
            {{}, backup.value.Flat()},
            {{}, Join({face_.point, backup.gains.entries()})},
            {totals_, totals}};
  }

  KernelSource Multipliers(const NodeCost& cost, const Exprs& node) const {
    Exprs stage = stage_;
    for (size_t i = 0; i < multipliers_.size(); ++i) {
      stage[1 + i] = Select(settings_[Setting::kUpdate], cost.multipliers[i], multipliers_[i]);
    }
    return {{settings_}, {stage_, stage}, {node}};
  }

  symbolic::Graph& graph_;
  Equations eq_;
  size_t n_;
  size_t m_;
  Exprs z_;
  std::vector<Constraint> constraints_;
  // What the buffers hold when a kernel reads them.
  Exprs settings_;
  Exprs multipliers_;
  Exprs stage_;
  Exprs sums_;
  Exprs totals_;
  Quadratic value_;
  Quadratic expansion_;
  WorkingSet working_set_;
  FaceSolution face_;
  Exprs feedforward_;
  Exprs gains_;
  Exprs limits_;
  Exprs noise_prices_;
  Exprs node_;
  // The task at one node.
  Exprs next_;
  NodeCost running_;
  NodeCost final_;
  std::vector<Exprs> noise_;
  Expr noise_cost_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const symbolic::Program>> CompileIlqg(const model::Task& task,
                                                                     symbolic::Compiler& compiler) {
  return compiler.Compile("ilqg" + Equations::Identity(task),
                          [&](symbolic::Graph& graph) { return Tracer(task, graph).Trace(); });
}

}  // namespace understudy::planning

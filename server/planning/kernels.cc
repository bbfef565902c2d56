#include "planning/kernels.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "planning/node_cost.h"
#include "planning/rate_limits.h"
#include "planning/riccati.h"
#include "planning/step_derivatives.h"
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
// A lone problem's steps are linearised side by side if that takes this many operations for each value moved.
constexpr size_t kWorthSpreading = 6;

Exprs With(Exprs slots, size_t index, Expr value) {
  slots[index] = value;
  return slots;
}

// The nodes of `needed` that `available` has already paid a division, a root or a library call for.
Exprs CostlyInBoth(const Exprs& available, const Exprs& needed) {
  absl::flat_hash_set<int> costly;
  for (const Expr& node : symbolic::Reachable(available)) {
    if (node.is_invariant() || !symbolic::IsCostly(node.op())) continue;
    costly.insert(node.id());
    // A sine and its cosine are computed together.
    if (node.op() == Op::kSin) costly.insert(Cos(node.operand(0)).id());
    if (node.op() == Op::kCos) costly.insert(Sin(node.operand(0)).id());
  }
  return symbolic::Largest(needed, [&](Expr node) { return costly.contains(node.id()); });
}

class Tracer {
 public:
  Tracer(const model::Task& task, symbolic::Graph& graph) : graph_(graph), eq_(task, graph) {
    for (NodeCost* cost : {&running_, &final_}) cost->Bind(multipliers_, std::span(settings_).last(running_.size()));
    for (const Exprs& column : eq_.Noise(eq_.x, eq_.u)) {
      noise_.push_back(AddScaled(Exprs(n_), settings_[Setting::kNoise], column));
    }
    noise_cost_ = NoiseCost(noise_, value_.hessian);
    const Exprs entries = value_.hessian.Lower();
    noise_prices_ = symbolic::Largest({&noise_cost_, 1}, [&](Expr node) {
      return node.op() == Op::kVariable && std::ranges::any_of(entries, [&](Expr entry) { return entry.SameAs(node); });
    });
    for (const auto limit : {&model::Signal::min, &model::Signal::max}) {
      for (size_t i = 0; i < m_; ++i) {
        const double value = task.plant.controls[i].*limit;
        room_.push_back(std::isfinite(value) ? value - eq_.u[i] : value);
        stored_room_.push_back(std::isfinite(value) ? graph.Variable() : value);
      }
    }
  }

  symbolic::ProgramSource Trace() {
    TraceExpansion();
    TraceMinimisation();
    TraceRollOut();
    TraceCommit();
    TraceTerminal();
    Define(Step::kMultipliers, Multipliers(running_, node_));
    Define(Step::kMultipliersEnd, Multipliers(final_, eq_.x));
    return {eq_.parameters, kernels_};
  }

 private:
  void Define(Step step, KernelSource source) { kernels_[static_cast<size_t>(step)] = std::move(source); }
  Exprs StoredExpansion() const { return Join({expansion_.Flat(), stored_room_}); }
  Exprs Policy() const { return Join({feedforward_, gains_}); }
  double ControlRange(size_t i) const { return Range(eq_.task.plant.controls[i]); }

  Expr Movement(Exprs change) const {
    for (size_t i = 0; i < m_; ++i) change[i] = change[i] / ControlRange(i);
    return Dot(change, change);
  }

  // Also decides what a node holds.
  void TraceExpansion() {
    std::vector<NoiseColumn> noise;
    for (const Exprs& column : noise_) noise.push_back({column, symbolic::Jacobian(column, z_)});
    const Quadratic expansion = Regularised(Expand(running_.Model(), StepJacobian(eq_), noise, value_));
    const Exprs stored = Join({expansion.Flat(), room_});
    // The buffers still hold the next step's problem and its solution, whose limits this step most likely shares.
    const Exprs working_set = FirstWorkingSet(Qp(expansion, room_), Qp(expansion_, stored_room_), set_).Flat();
    const Exprs totals =
        With(totals_, Total::kSurcharge, totals_[Total::kSurcharge] + running_.surcharge() + noise_cost_);
    const Exprs late =
        Join({value_.Flat(), stored_room_, set_.Flat(), totals_, Exprs{settings_[Setting::kRegularisation]}});
    Exprs local_model = symbolic::Frontier(Join({stored, totals, working_set}), late);
    std::erase_if(local_model, std::mem_fn(&Expr::is_invariant));

    const Exprs left_out = AddScaled(running_.LeftOut(), 1, NoiseCurvature(noise_, value_.hessian, z_).Lower());
    const Exprs curved = Blended(expansion_, AddScaled(StepCurvature(eq_, value_.gradient).Lower(), 1, left_out));
    node_ = Join({z_, CostlyInBoth(Join({next_, running_.terms(), Exprs{noise_cost_}}), Join({local_model, curved}))});

    Define(Step::kLinearise, {{settings_}, {stage_}, {node_}, {{}, local_model}});
    TraceSpread(symbolic::Reachable(local_model).size(), local_model.size());
    Define(Step::kExpand, {{settings_},
                           {local_model},
                           {value_.Flat()},
                           {StoredExpansion(), stored},
                           {set_.Flat(), working_set},
                           {Policy(), Join({Policy(), noise_prices_})},
                           {totals_, totals}});
    Define(Step::kCurvature, {{settings_}, {stage_}, {node_}, {value_.Flat()}, {expansion_.Flat(), curved}});
  }

  void TraceSpread(size_t operations, size_t slots) {
    const Expr lane = graph_.Variable();
    const Exprs ahead = graph_.Variables(operations > kWorthSpreading * (slots + (2 * node_.size())) ? slots : 0);
    Exprs spread;
    for (const Expr& value : ahead) spread.push_back(Lane(value, lane));
    Define(Step::kSpread, {{Exprs{lane}}, {ahead}, {{}, spread}});
  }

  void TraceMinimisation() {
    const BoxQp qp = Qp(expansion_, stored_room_);
    FaceSolution solved = SolveFace(qp, set_);
    solved.pending = solved.pending & totals_[Total::kSound];
    Define(Step::kSolveFace, {{settings_}, {StoredExpansion()}, {set_.Flat()}, {{}, solved.Flat()}, {totals_}});
    const FaceSolution face = FaceSolution::Variables(graph_, m_);
    Define(Step::kMove, {{settings_}, {StoredExpansion()}, {set_.Flat(), Move(qp, set_, face).Flat()}, {face.Flat()}});

    const Backup backup = Minimise(expansion_, face.factor, face.point);
    const Expr slope = Dot(face.point, qp.gradient);
    const Expr end_slope = Dot(face.point, face.gradient);
    // Where the exact Hessian curves down, a limit that was only guessed can be a minimum and yet lie uphill.
    const Expr uphill = settings_[Setting::kSecondOrder] & (slope + end_slope > settings_[Setting::kNegligible]);
    Exprs totals = totals_;
    totals[Total::kSound] = totals[Total::kSound] & face.convex & !face.pending & !uphill;
    totals[Total::kSlope] += slope;
    totals[Total::kCurvature] += end_slope - slope;
    totals[Total::kMovement] += Movement(face.point);
    Define(Step::kBackUp, {{settings_},
                           {expansion_.Flat()},
                           {face.Flat()},
                           {{}, backup.value.Flat()},
                           {{}, Join({face.point, backup.gains.entries()})},
                           {totals_, totals}});
    if (!noise_.empty()) {
      Define(Step::kFollow, {{expansion_.Flat()}, {Policy()}, {{}, Follow(expansion_, {m_, n_, gains_}).Flat()}});
    }
  }

  void TraceRollOut() {
    const Exprs reference = graph_.Variables(n_);
    const Exprs old_control = graph_.Variables(m_);
    Exprs control =
        eq_.FeedbackLaw(AddScaled(old_control, settings_[Setting::kStepSize], feedforward_), gains_, reference, eq_.x);
    for (size_t i = 0; i < m_; ++i) control[i] = Select(settings_[Setting::kOpenLoop], old_control[i], control[i]);
    // Without a policy, the prices are another problem's.
    const Expr noise_cost = Select(settings_[Setting::kOpenLoop], 0, noise_cost_);
    const auto under_control = [&](const Exprs& values) { return symbolic::Substitute(values, eq_.u, control); };
    Exprs running = under_control(Summed(running_, noise_cost));
    running[Sum::kMovement] += Movement(AddScaled(control, -1, old_control));
    Define(Step::kRollOut, {{settings_},
                            {stage_},
                            {Join({reference, old_control})},
                            {Join({Policy(), noise_prices_})},
                            {eq_.x, under_control(node_)},
                            {{}, under_control(next_)},
                            {sums_, running}});
    Exprs sums = Summed(final_, 0);
    for (const Expr& state : eq_.x) sums[Sum::kEndSize] += Abs(state);
    Define(Step::kRollOutEnd, {{settings_}, {stage_}, {eq_.x}, {sums_, sums}});
  }

  void TraceCommit() {
    const Exprs old = graph_.Variables(node_.size());
    const Exprs candidate = graph_.Variables(node_.size());
    Exprs chosen = old;
    for (size_t i = 0; i < old.size(); ++i) {
      chosen[i] = Select(settings_[Setting::kKeep], old[i], Lane(candidate[i], settings_[Setting::kSource]));
    }
    Define(Step::kCommit, {{settings_}, {old, chosen}, {candidate}});
  }

  void TraceTerminal() {
    Define(Step::kTerminal, {{settings_},
                             {stage_},
                             {eq_.x},
                             {{}, Blended(final_.Model(), final_.LeftOut())},
                             {totals_, With(totals_, Total::kSurcharge, final_.surcharge())}});
  }

  KernelSource Multipliers(const NodeCost& cost, const Exprs& node) const {
    Exprs stage = stage_;
    for (size_t i = 0; i < multipliers_.size(); ++i) {
      stage[1 + i] = Select(settings_[Setting::kUpdate], cost.forces()[i], multipliers_[i]);
    }
    return {{settings_}, {stage_, stage}, {node}};
  }

  BoxQp Qp(const Quadratic& expansion, std::span<const Expr> room) const {
    BoxQp qp{Join({std::span(expansion.gradient).last(m_)}), ExprMatrix(m_, m_), Join({room.first(m_)}),
             Join({room.last(m_)}), settings_[Setting::kNegligible]};
    for (size_t i = 0; i < m_; ++i) {
      for (size_t j = 0; j < m_; ++j) qp.hessian(i, j) = expansion.hessian(n_ + i, n_ + j);
    }
    return qp;
  }

  Quadratic Regularised(Quadratic expansion) const {
    Expr weight = settings_[Setting::kRegularisation];
    for (size_t i = 0; i < m_; ++i) weight += kRidge * std::pow(ControlRange(i), 2) * expansion.hessian(n_ + i, n_ + i);
    for (size_t i = 0; i < m_; ++i) expansion.hessian(n_ + i, n_ + i) += weight / std::pow(ControlRange(i), 2);
    return expansion;
  }

  // Adds each lane's share of what Gauss-Newton leaves out. A lane that wants none is unharmed by a NaN in it.
  Exprs Blended(const Quadratic& model, const Exprs& left_out) const {
    const Expr share = settings_[Setting::kSecondOrder];
    Exprs lower = model.hessian.Lower();
    for (size_t i = 0; i < lower.size(); ++i) lower[i] = Select(share, lower[i] + share * left_out[i], lower[i]);
    return Join({model.gradient, lower});
  }

  Exprs Summed(const NodeCost& cost, Expr noise_cost) const {
    Exprs sums = With(sums_, Sum::kSurcharge, sums_[Sum::kSurcharge] + cost.surcharge() + noise_cost);
    auto sum = sums.begin() + Sum::kTerms;
    for (const Expr& term : cost.terms()) *sum++ += term;
    for (const Expr& size : Join({cost.residuals(), cost.values()})) {
      *sum = Max(*sum, Abs(size));
      ++sum;
    }
    return sums;
  }

  symbolic::Graph& graph_;
  Equations eq_;
  size_t n_ = eq_.x.size();
  size_t m_ = eq_.u.size();
  Exprs z_ = Join({eq_.x, eq_.u});
  NodeCost running_{eq_, /*at_end=*/false};
  NodeCost final_{eq_, /*at_end=*/true};
  std::vector<KernelSource> kernels_{static_cast<size_t>(Step::kCount)};

  // What the buffers hold when a kernel reads them.
  Exprs settings_ = graph_.Variables(Setting::kPenalties + running_.size());
  Exprs multipliers_ = graph_.Variables(running_.size());
  Exprs stage_ = Join({Exprs{eq_.step}, multipliers_});
  Exprs sums_ = graph_.Variables(Sum::kTerms + eq_.weights.size() + (2 * running_.size()));
  Exprs totals_ = graph_.Variables(Total::kCount);
  Quadratic value_ = Quadratic::Variables(graph_, n_);
  Quadratic expansion_ = Quadratic::Variables(graph_, n_ + m_);
  WorkingSet set_{graph_.Variables(m_), graph_.Variables(m_)};
  Exprs feedforward_ = graph_.Variables(m_);
  Exprs gains_ = graph_.Variables(m_ * n_);
  Exprs stored_room_;
  Exprs noise_prices_;
  Exprs node_;

  // The task at one node.
  Exprs next_ = eq_.Next(eq_.x, eq_.u);
  Exprs room_;  // How far each control may move down, then how far up.
  std::vector<Exprs> noise_;
  Expr noise_cost_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const symbolic::Program>> CompileIlqg(const model::Task& task,
                                                                     symbolic::Compiler& compiler) {
  return compiler.Compile("ilqg" + Equations::Identity(task),
                          [&](symbolic::Graph& graph) { return Tracer(WithRatesAsControls(task), graph).Trace(); });
}

}  // namespace understudy::planning

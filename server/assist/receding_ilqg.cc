// Receding-horizon iLQG: a few Gauss-Newton iterations each tick, from the last tick's controls. It is made of the
// planner's Riccati step and box QP rather than of its solver, so that a tick does a fixed amount of work in fixed
// memory.
#include <algorithm>
#include <cmath>
#include <utility>

#include "assist/autonomy.h"
#include "assist/outlook.h"
#include "planning/riccati.h"
#include "symbolic/derivatives.h"
#include "symbolic/traverse.h"

namespace understudy::assist {
namespace {

using symbolic::Join;

constexpr int kIterations = 2;
constexpr int kFaces = 2;      // Of each box QP, after which the step is clipped.
constexpr int kStepSizes = 8;  // Each is half the one before.

enum KernelIndex : uint8_t {
  kRollOut,  // situation, clock, step size, node, policy, the candidate's state and cost, the candidate's node
  kBackUp,   // situation, clock, node, value, policy
};

// A node holds the state and the control; a policy the feedforward step and the gains.
symbolic::ProgramSource Trace(const simulation::World& world, symbolic::Graph& graph) {
  const OutlookEquations outlook(world, graph);
  const planning::Equations& eq = outlook.eq;
  const size_t n = eq.x.size();
  const size_t m = eq.u.size();
  const Exprs node = Join({eq.x, eq.u});
  Expr cost = outlook.cost;
  for (size_t i = 0; i < m; ++i) {
    const Expr change = (eq.u[i] - outlook.trim_control[i]) / outlook.half_ranges[i];
    cost += outlook.share * outlook.effort * (change * change);
  }
  const Exprs next = outlook.Next(eq.u);

  const Expr size = graph.Variable();
  const Exprs feedforward = graph.Variables(m);
  const Exprs gains = graph.Variables(m * n);
  const Exprs state = graph.Variables(n);
  const Expr total = graph.Variable();
  const Exprs candidate =
      Join({state, eq.FeedbackLaw(planning::AddScaled(eq.u, size, feedforward), gains, eq.x, state)});
  const Exprs advanced = symbolic::Substitute(Join({next, Exprs{total + cost}}), node, candidate);

  const planning::Quadratic value = planning::Quadratic::Variables(graph, n);
  const planning::Quadratic expansion = planning::Expand(
      {symbolic::Gradient(cost, node), symbolic::ConvexHessian(cost, node)}, symbolic::Jacobian(next, node), {}, value);
  planning::BoxQp qp{.hessian = symbolic::ExprMatrix(m, m), .negligible = 0};
  for (size_t i = 0; i < m; ++i) {
    const model::Signal& signal = world.scene().plant.controls[i];
    qp.gradient.push_back(expansion.gradient[n + i]);
    for (size_t j = 0; j < m; ++j) qp.hessian(i, j) = expansion.hessian(n + i, n + j);
    qp.lower.push_back(std::isfinite(signal.min) ? signal.min - eq.u[i] : signal.min);
    qp.upper.push_back(std::isfinite(signal.max) ? signal.max - eq.u[i] : signal.max);
  }
  planning::WorkingSet set = FirstWorkingSet(qp);
  planning::FaceSolution face = SolveFace(qp, set);
  for (int round = 1; round < kFaces; ++round) {
    set = Move(qp, set, face);
    face = SolveFace(qp, set);
  }
  const Exprs step = planning::AddScaled(eq.Clip(planning::AddScaled(eq.u, 1, face.point)), -1, eq.u);
  const planning::Backup backup = Minimise(expansion, face.factor, step);
  return {outlook.parameters,
          {{{outlook.situation},
            {outlook.clock},
            {{size}},
            {node},
            {Join({feedforward, gains})},
            {Join({state, Exprs{total}}), advanced},
            {{}, candidate}},
           {{outlook.situation},
            {outlook.clock},
            {node},
            {value.Flat(), backup.value.Flat()},
            {{}, Join({step, backup.gains.entries()})}}}};
}

class RecedingIlqg final : public Autonomy {
 public:
  RecedingIlqg(const simulation::World& world, const Tuning& tuning,
               const std::shared_ptr<const symbolic::Program>& program)
      : outlook_(world, tuning, program),
        n_(world.rest_state().size()),
        sizes_(program->ArrayFor(kRollOut, 2)),
        nodes_(program->ArrayFor(kRollOut, 3, outlook_.nodes())),
        policies_(program->ArrayFor(kRollOut, 4, outlook_.nodes())),
        run_(program->ArrayFor(kRollOut, 5)),
        candidates_(program->ArrayFor(kRollOut, 6, outlook_.nodes())),
        value_(program->ArrayFor(kBackUp, 3)) {}

  void Act(const simulation::Tick& tick, std::span<double> control) override {
    outlook_.See(tick);
    warm_ = warm_ && Begin(tick);
    if (!warm_) {
      Forget();
      warm_ = Begin(tick);
    }
    for (int iteration = 0; warm_ && iteration < kIterations; ++iteration) {
      value_.Clear();
      for (int k = outlook_.nodes() - 1; k >= 0; --k)
        outlook_.Run(kBackUp, k, nodes_.row(k), value_.row(), policies_.row(k));
      if (!Improve(tick)) break;
    }
    nodes_.Get(0, n_, 0, control);
    outlook_.ApplyDeadZone(control);
  }

  void Reset() override { warm_ = false; }

 private:
  // The trim throughout, without feedback.
  void Forget() const {
    nodes_.Clear();
    policies_.Clear();
    for (int k = 0; k < outlook_.nodes(); ++k) {
      for (int i = 0; i < outlook_.trim_control().size(); ++i) nodes_.Broadcast(k, n_ + i, outlook_.trim_control()[i]);
    }
  }

  // Runs the last plan's feedback law from the new state. False if that is not finite.
  bool Begin(const simulation::Tick& tick) {
    sizes_.Clear();
    RollOut(tick);
    cost_ = model::kUnlimited;
    return Adopt(0);
  }

  bool Improve(const simulation::Tick& tick) {
    for (int first = 0; first < kStepSizes; first += outlook_.lanes()) {
      for (int lane = 0; lane < outlook_.lanes(); ++lane) sizes_.at(0, lane) = 1.0 / (1 << (first + lane));
      RollOut(tick);
      for (int lane = 0; lane < outlook_.lanes(); ++lane) {
        if (Adopt(lane)) return true;
      }
    }
    return false;
  }

  void RollOut(const simulation::Tick& tick) const {
    for (size_t i = 0; i < n_; ++i) run_.Broadcast(0, i, tick.state[i]);
    run_.Broadcast(0, n_, 0);
    for (int k = 0; k < outlook_.nodes(); ++k) {
      outlook_.Run(kRollOut, k, sizes_.row(), nodes_.row(k), policies_.row(k), run_.row(), candidates_.row(k));
    }
  }

  bool Adopt(int lane) {
    if (!(run_.at(n_, lane) < cost_)) return false;
    cost_ = run_.at(n_, lane);
    for (int k = 0; k < outlook_.nodes(); ++k) {
      for (int slot = 0; slot < nodes_.slots(); ++slot) nodes_.Broadcast(k, slot, candidates_.at(k, slot, lane));
    }
    return true;
  }

  Outlook outlook_;
  size_t n_;
  symbolic::LaneArray sizes_;
  symbolic::LaneArray nodes_;
  symbolic::LaneArray policies_;
  symbolic::LaneArray run_;
  symbolic::LaneArray candidates_;
  symbolic::LaneArray value_;
  bool warm_ = false;
  double cost_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Autonomy>> MakeRecedingIlqg(const simulation::World& world, const Tuning& tuning,
                                                           symbolic::Compiler& compiler) {
  const auto program = compiler.Compile("receding" + planning::Equations::Identity(world.task()),
                                        [&](symbolic::Graph& graph) { return Trace(world, graph); });
  if (!program.ok()) return program.status();
  return std::make_unique<RecedingIlqg>(world, tuning, *program);
}

}  // namespace understudy::assist

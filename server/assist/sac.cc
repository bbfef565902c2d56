// Sequential Action Control (Ansari and Murphey, 2016). Each tick it predicts the cost J under the trim, and finds the
// one action, a control with a time and a duration, that lowers J most to first order:
//
//   g(t) = B(t)' rho(t),   u(t) = trim + g alpha / (g'g + R),   alpha = -eagerness J,
//
// where rho is the adjoint. Here times are in horizons and controls in half ranges.
#include <algorithm>
#include <cmath>
#include <utility>

#include "assist/autonomy.h"
#include "assist/outlook.h"
#include "symbolic/derivatives.h"
#include "symbolic/matrix.h"
#include "symbolic/traverse.h"

namespace understudy::assist {
namespace {

using symbolic::Join;

constexpr double kWaitingPower = 1.6;  // The authors'.
constexpr int kDurations = 8;          // Each is half the one before.
constexpr double kLongestDuration = 0.5;
constexpr double kSufficientGain = 0.1;  // Of what the first order predicts.

enum KernelIndex : uint8_t {
  kAdvance,  // situation, clock, change of the control and the share of the step that it lasts, node, next node
  kAdjoint,  // situation, clock, node, adjoint, g
};

// A node holds the state, then the cost so far.
symbolic::ProgramSource Trace(const simulation::World& world, symbolic::Graph& graph) {
  const OutlookEquations outlook(world, graph);
  const planning::Equations& eq = outlook.eq;
  const Exprs change = graph.Variables(eq.u.size());
  const Expr lasts = graph.Variable();
  const Expr cost = graph.Variable();
  const Exprs node = Join({eq.x, Exprs{cost}});
  const Exprs next = outlook.Next(planning::AddScaled(outlook.trim_control, lasts, change));

  const Exprs adjoint = graph.Variables(eq.x.size());
  const Expr hamiltonian = symbolic::Dot(adjoint, outlook.Next(outlook.trim_control), outlook.cost);
  const Exprs earlier = symbolic::Gradient(hamiltonian, eq.x);
  Exprs slopes = symbolic::Gradient(hamiltonian, outlook.trim_control);
  for (size_t i = 0; i < slopes.size(); ++i) slopes[i] *= outlook.half_ranges[i];
  return {outlook.parameters,
          {{{outlook.situation},
            {outlook.clock},
            {Join({change, Exprs{lasts}})},
            {node},
            {{}, Join({next, Exprs{cost + outlook.cost}})}},
           {{outlook.situation}, {outlook.clock}, {node}, {adjoint, earlier}, {{}, slopes}}}};
}

class Sac final : public Autonomy {
 public:
  Sac(const simulation::World& world, const Tuning& tuning, const std::shared_ptr<const symbolic::Program>& program)
      : world_(world),
        tuning_(tuning),
        outlook_(world, tuning, program),
        steps_(outlook_.nodes() - 1),
        action_(program->ArrayFor(kAdvance, 2)),
        nodes_(program->ArrayFor(kAdvance, 3, outlook_.nodes() + 1)),
        adjoint_(program->ArrayFor(kAdjoint, 3)),
        slopes_(program->ArrayFor(kAdjoint, 4)),
        change_(world.rest_control().size()),
        best_(change_.size()) {}

  void Act(const simulation::Tick& tick, std::span<double> control) override {
    outlook_.See(tick);
    std::ranges::copy(outlook_.trim_control(), control.begin());
    for (size_t i = 0; i < tick.state.size(); ++i) nodes_.Broadcast(0, i, tick.state[i]);
    action_.Clear();
    for (int node = 0; node <= steps_; ++node) Advance(node);
    const double cost = Cost(0);
    if (!(cost > 0 && std::isfinite(cost)) || !ChooseTime(cost)) return;
    const double duration = ChooseDuration(cost);

    // The control is the action's mean over the tick.
    const double tick_steps = 1 / (world_.scene().rate * outlook_.step());
    const double share = Overlap(duration, 0, tick_steps) / tick_steps;
    for (int i = 0; i < best_.size(); ++i) {
      const model::Signal& signal = world_.scene().plant.controls[i];
      control[i] = std::clamp(control[i] + (share * best_[i]), signal.min, signal.max);
    }
    outlook_.ApplyDeadZone(control);
  }

  void Reset() override {}

 private:
  void Advance(int node) const { outlook_.Run(kAdvance, node, action_.row(), nodes_.row(node), nodes_.row(node + 1)); }
  double Cost(int lane) const { return nodes_.at(steps_ + 1, nodes_.slots() - 1, lane); }

  // The time at which the saturated action is best for its size, its effect and the wait. False if none helps.
  bool ChooseTime(double cost) {
    adjoint_.Clear();
    double least = model::kUnlimited;
    for (int node = steps_; node >= 0; --node) {
      outlook_.Run(kAdjoint, node, nodes_.row(node), adjoint_.row(), slopes_.row());
      const auto slope = [&](int i) { return slopes_.at(i, 0) * steps_; };
      double curvature = tuning_.effort;
      for (int i = 0; i < change_.size(); ++i) curvature += slope(i) * slope(i);
      double size = 0;
      double rate = 0;
      for (int i = 0; i < change_.size(); ++i) {
        const model::Signal& signal = world_.scene().plant.controls[i];
        const double half = world_.family().half_ranges[i];
        const double trim = outlook_.trim_control()[i];
        change_[i] =
            std::clamp(-half * slope(i) * tuning_.eagerness * cost / curvature, signal.min - trim, signal.max - trim);
        size += (change_[i] / half) * (change_[i] / half);
        rate += slope(i) * change_[i] / half;
      }
      const double price =
          std::sqrt(size) + (rate / cost) + (tuning_.waiting * std::pow(1.0 * node / steps_, kWaitingPower));
      if (!(rate < 0 && price <= least && std::isfinite(price))) continue;
      least = price;
      best_ = change_;
      time_ = node;
      rate_ = rate / steps_;
    }
    return least < model::kUnlimited;
  }

  // How much of the time from `from` to `to` an action about the chosen time covers. All are in steps.
  double Overlap(double duration, double from, double to) const {
    return std::max(0.0, std::min(to, time_ + (duration / 2)) - std::max(from, time_ - (duration / 2)));
  }

  // The longest duration that lowers the cost by enough, each tried in a lane of its own; 0 if none does.
  double ChooseDuration(double cost) {
    const int m = static_cast<int>(best_.size());
    for (int i = 0; i < m; ++i) action_.Broadcast(0, i, best_[i]);
    for (int first = 0; first < kDurations; first += outlook_.lanes()) {
      const auto duration = [&](int lane) { return kLongestDuration * steps_ / (1 << (first + lane)); };
      for (int node = 0; node <= steps_; ++node) {
        for (int lane = 0; lane < outlook_.lanes(); ++lane)
          action_.at(m, lane) = Overlap(duration(lane), node, node + 1);
        Advance(node);
      }
      for (int lane = 0; lane < outlook_.lanes(); ++lane) {
        if (Cost(lane) - cost <= kSufficientGain * rate_ * Overlap(duration(lane), 0, steps_)) return duration(lane);
      }
    }
    return 0;
  }

  const simulation::World& world_;
  Tuning tuning_;
  Outlook outlook_;
  int steps_;
  symbolic::LaneArray action_;
  symbolic::LaneArray nodes_;
  symbolic::LaneArray adjoint_;
  symbolic::LaneArray slopes_;
  Vector change_;
  // The chosen action: its change of the control, its step, and what each step of it adds to the cost.
  Vector best_;
  double time_ = 0;
  double rate_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Autonomy>> MakeSac(const simulation::World& world, const Tuning& tuning,
                                                  symbolic::Compiler& compiler) {
  const auto program = compiler.Compile("sac" + planning::Equations::Identity(world.task()),
                                        [&](symbolic::Graph& graph) { return Trace(world, graph); });
  if (!program.ok()) return program.status();
  return std::make_unique<Sac>(world, tuning, *program);
}

}  // namespace understudy::assist

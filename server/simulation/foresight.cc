#include "simulation/foresight.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace understudy::simulation {
namespace {

constexpr int kSteps = 24;
constexpr int kFirstSteps = 8;
constexpr double kHorizon = 9;      // Natural times, as are the next two.
constexpr double kTimeScale = 2.2;  // Of its steering, which is slow enough for a pilot who sees late.
constexpr double kWary = 1;         // It keeps clear of where an obstacle will be for this long.
constexpr double kHopeless = 1e9;

double Effort(const Matrix& effort, std::span<const double> push) {
  const auto vector = Vector::Map(push.data(), std::ssize(push));
  return vector.dot(effort.lazyProduct(vector));
}

}  // namespace

Foresight::Foresight(const World& world)
    : world_(world),
      steering_(world, kTimeScale * world.natural_time()),
      gauge_(world),
      step_(kHorizon * world.natural_time() / kSteps),
      substeps_(std::max(1, static_cast<int>(std::ceil(step_ * world.fastest_rate())))),
      constants_(world.Constants(world.parameters(), step_ / substeps_)),
      now_(world.program().ArrayFor(World::kAdvance, 0)),
      inputs_(world.program().ArrayFor(World::kAdvance, 1)) {}

double Foresight::first_seconds() const { return kFirstSteps * step_; }

Vector Foresight::Costs(const Tick& tick, const Matrix& manoeuvres, const Wishes& wishes) {
  Vector costs = Vector::Zero(manoeuvres.rows());
  const int lanes = world_.program().lanes();
  for (int first = 0; first < costs.size(); first += lanes) {
    Imagine(tick, manoeuvres, first, wishes, {&costs[first], std::min<size_t>(lanes, costs.size() - first)});
  }
  return costs.array().isFinite().select(costs, kHopeless);
}

// A second at speed v costs (1 + v^2) / 2 and saves v seconds of cruising, so that the best speed is 1: the cruise.
void Foresight::Imagine(const Tick& tick, const Matrix& manoeuvres, int first, const Wishes& wishes,
                        std::span<double> costs) {
  now_.Broadcast(0, 0, tick.time);
  for (size_t i = 0; i < tick.state.size(); ++i) now_.Broadcast(0, i + 1, tick.state[i]);
  const size_t controls = manoeuvres.cols() / 2;
  std::array<bool, symbolic::kMaxLanes> arrived{};
  std::array<double, symbolic::kMaxLanes> effort{};
  for (int step = 0; step < kSteps; ++step) {
    for (int lane = 0; lane < costs.size(); ++lane) {
      if (arrived[lane]) continue;
      const auto push = RowOf(manoeuvres, first + lane).subspan(step < kFirstSteps ? 0 : controls, controls);
      if (step == 0 || step == kFirstSteps) effort[lane] = Effort(wishes.effort, push);
      steering_.Locate(&now_.at(1, lane), world_.program().lanes());
      inputs_.Set(0, 0, lane, steering_.Control(push.data()));
    }
    for (int substep = 0; substep < substeps_; ++substep) {
      world_.program().kernel(World::kAdvance)(constants_.row(), now_.row(), inputs_.row());
    }
    gauge_.MeasureLanes(now_);
    for (int lane = 0; lane < costs.size(); ++lane) {
      if (arrived[lane]) continue;
      const double margins =
          gauge_.LaneClearance(lane, tick.obstacles, (step + 1) * step_, kWary * world_.natural_time()) /
          world_.scene().margin;
      costs[lane] += step_ * (((1 + effort[lane]) / 2) + Dislike(margins, wishes.caution));
      arrived[lane] = gauge_.goal(lane) > 0 || step + 1 == kSteps;
      if (arrived[lane]) {
        costs[lane] +=
            wishes.route.Remaining(&now_.at(1, lane), world_.program().lanes(), gauge_.goal(lane), wishes.caution) /
            wishes.cruise;
      }
    }
  }
}

}  // namespace understudy::simulation

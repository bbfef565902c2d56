#include "assist/outlook.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "simulation/geometry.h"
#include "simulation/regulator.h"
#include "symbolic/traverse.h"

namespace understudy::assist {
namespace {

using simulation::Obstacle;
using simulation::World;
using symbolic::Join;

constexpr size_t kObstacles = 4;  // How many the cost holds.
constexpr double kMostOfRoom = 0.6;
constexpr double kLeastSteps = 20;
constexpr double kMostSteps = 400;
constexpr double kNowhere = -1e100;  // The radius of an obstacle that is not there.

int StepsFor(const World& world, double horizon) {
  const double fastest = simulation::Spectrum(world.family().cells[world.family().home].a).first;
  return static_cast<int>(std::clamp(std::ceil(2 * fastest * horizon), kLeastSteps, kMostSteps));
}

// In the order of OutlookEquations::parameters.
std::vector<double> ParameterValues(const World& world, const Tuning& tuning, double step) {
  std::vector<double> values =
      planning::Equations::ParameterValues({.parameters = world.parameters(), .duration = step}, 1);
  values.insert(values.end(), {tuning.effort, tuning.barrier, DistanceOf(world, tuning.range)});
  const simulation::RestFamily& family = world.family();
  values.insert(values.end(), family.half_ranges.begin(), family.half_ranges.end());
  const simulation::Trim& home = family.cells[family.home];
  const Vector reach = Reach(family, home, tuning.reach_time * world.natural_time());
  for (int i = 0; i < reach.size(); ++i) {
    const bool counts = std::ranges::count(family.motion, i) > 0 && reach[i] > 1e-7 * reach.maxCoeff();
    const bool travels = std::ranges::any_of(family.pose, [&](int pose) { return std::abs(home.a(pose, i)) > 1e-6; });
    values.push_back(counts ? (travels ? tuning.travel : 1) / reach[i] : 0);
  }
  return values;
}

}  // namespace

double DistanceOf(const World& world, double margins) {
  const Vector& rest = world.rest_state();
  const double room = simulation::Gauge(world).Clearance(0, SpanOf(rest), {});
  return std::min(margins * world.scene().margin, std::max(kMostOfRoom * room, world.scene().margin));
}

OutlookEquations::OutlookEquations(const World& world, symbolic::Graph& graph)
    : eq(world.task(), graph),
      effort(graph.Parameter()),
      half_ranges(graph.Parameters(eq.u.size())),
      trim_control(graph.Variables(eq.u.size())),
      clock(graph.Variables(2)),
      share(clock[1]) {
  const model::Scene& scene = world.scene();
  const Expr barrier = graph.Parameter();
  const Expr range = graph.Parameter();
  const Exprs weights = graph.Parameters(eq.x.size());
  parameters = Join({eq.parameters, Exprs{effort, barrier, range}, half_ranges, weights});
  const Expr now = graph.Variable();
  const Exprs trim_state = graph.Variables(eq.x.size());
  situation = Join({Exprs{now}, trim_state, trim_control});
  time = now + clock[0];

  const auto square = [](Expr value) { return value * value; };
  const simulation::Geometry geometry(scene, eq, eq.x, time);
  Exprs clearances = geometry.limits;
  const size_t dimensions = scene.dimensions;
  for (size_t k = 0; k < kObstacles; ++k) {
    const Exprs obstacle = graph.Variables(1 + (2 * dimensions));  // Its radius, then each coordinate and its rate.
    situation = Join({situation, obstacle});
    for (size_t part = 0; part < scene.body.size(); ++part) {
      Expr distance;
      for (size_t i = 0; i < dimensions; ++i) {
        distance += square(geometry.centres[(part * dimensions) + i] - obstacle[1 + (2 * i)] -
                           clock[0] * obstacle[2 + (2 * i)]);
      }
      clearances.push_back(Sqrt(distance) - obstacle[0] - scene.body[part].radius);
    }
  }
  for (size_t i = 0; i < eq.x.size(); ++i) cost += square(weights[i] * (eq.x[i] - trim_state[i]));
  for (const Expr& clearance : clearances) cost += barrier * square(Max(0, 1 - clearance / range));
  cost *= share;
}

Exprs OutlookEquations::Next(const Exprs& control) const {
  const Exprs middle = planning::AddScaled(eq.x, eq.dt / 2, eq.Rates(eq.x, control, time));
  return planning::AddScaled(eq.x, eq.dt, eq.Rates(middle, control, time + eq.dt / 2));
}

Outlook::Outlook(const World& world, const Tuning& tuning, std::shared_ptr<const symbolic::Program> program)
    : world_(world),
      program_(std::move(program)),
      nodes_(StepsFor(world, tuning.horizon * world.natural_time()) + 1),
      step_(tuning.horizon * world.natural_time() / (nodes_ - 1)),
      dead_zone_(tuning.dead_zone),
      constants_(program_->ConstantsInEveryLane(ParameterValues(world, tuning, step_))),
      situation_(program_->ArrayFor(0, 0)),
      clocks_(program_->ArrayFor(0, 1, nodes_)),
      gauge_(world),
      turns_(world.family().axes.size()),
      trim_state_(world.rest_state()),
      trim_control_(world.rest_control()) {
  for (int node = 0; node < nodes_; ++node) {
    clocks_.Broadcast(node, 0, node * step_);
    clocks_.Broadcast(node, 1, (1.0 / (nodes_ - 1)) + (node + 1 == nodes_ ? tuning.terminal : 0));
  }
}

void Outlook::See(const simulation::Tick& tick) {
  FindTrim(tick.state);
  size_t slot = 0;
  situation_.Broadcast(0, slot++, tick.time);
  for (const double value : trim_state_) situation_.Broadcast(0, slot++, value);
  for (const double value : trim_control_) situation_.Broadcast(0, slot++, value);
  ChooseObstacles(tick, slot);
}

void Outlook::ApplyDeadZone(std::span<double> control) const {
  auto values = Vector::Map(control.data(), std::ssize(control));
  if ((values - trim_control_).cwiseQuotient(world_.family().half_ranges).norm() < dead_zone_) values = trim_control_;
}

void Outlook::FindTrim(std::span<const double> state) {
  const simulation::RestFamily& family = world_.family();
  const simulation::Trim& trim = family.cells[family.Locate(state.data(), 1, turns_)];
  trim_state_ = trim.state;
  trim_control_ = trim.control;
  for (size_t i = 0; i < turns_.size(); ++i) trim_state_[family.axes[i].state] += turns_[i];
  for (int i = 0; i < family.pose.size(); ++i) {
    const double shift = state[family.pose[i]] - trim_state_[family.pose[i]];
    for (const int motion : family.motion) trim_state_[motion] += shift * trim.slopes(motion, i);
    trim_control_ += shift * trim.slopes.col(i).tail(trim_control_.size());
  }
  if (!trim_control_.allFinite()) trim_control_ = world_.rest_control();
  for (int i = 0; i < trim_control_.size(); ++i) {
    const model::Signal& control = world_.scene().plant.controls[i];
    trim_control_[i] = std::clamp(trim_control_[i], control.min, control.max);
  }
}

// Those whose paths pass nearest to the body.
void Outlook::ChooseObstacles(const simulation::Tick& tick, size_t slot) {
  std::array<std::pair<double, size_t>, simulation::kMaxObstacles> order;
  const size_t count = std::min(tick.obstacles.size(), order.size());
  gauge_.Clearance(tick.time, tick.state, {});
  for (size_t i = 0; i < count; ++i) {
    const double clearance = gauge_.PathClearance(tick.obstacles.subspan(i, 1));
    order[i] = {std::isnan(clearance) ? model::kUnlimited : clearance, i};
  }
  std::partial_sort(order.begin(), order.begin() + std::min(count, kObstacles), order.begin() + count);
  for (size_t k = 0; k < kObstacles; ++k) {
    const Obstacle obstacle = k < count ? tick.obstacles[order[k].second] : Obstacle{.radius = kNowhere};
    situation_.Broadcast(0, slot++, obstacle.radius);
    for (int i = 0; i < world_.scene().dimensions; ++i) {
      situation_.Broadcast(0, slot++, obstacle.at[i]);
      situation_.Broadcast(0, slot++, obstacle.velocity[i]);
    }
  }
}

}  // namespace understudy::assist

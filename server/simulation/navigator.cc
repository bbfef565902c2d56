#include "simulation/navigator.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "simulation/foresight.h"
#include "simulation/normal_stream.h"

namespace understudy::simulation {
namespace {

constexpr double kShareOfTime = 0.3;  // Of the time limit, in which a cruise would reach the goal.
constexpr double kLeastPace = 1;      // Margins for each natural time.
constexpr double kLargestPush = 10;   // In half ranges: it costs as much as cruising, even if it moves nothing.
constexpr double kThinkEvery = 0.5;   // Natural times, as is the next.
constexpr double kPatience = 2;
constexpr double kWide = 0.8;  // Changes of a push, in cruises.
constexpr double kFine = 0.1;
constexpr int kFirstThoughts = 4;
constexpr int kImprovisations = 32;

class Navigator final : public Pilot {
 public:
  explicit Navigator(const World& world)
      : world_(world), controls_(world.rest_control().size()), route_(world), foresight_(world), gauge_(world) {}

  void Begin(uint64_t seed) override {
    random_ = {seed};
    manoeuvre_ = Vector::Zero(2 * controls_);
    wishes_.cruise = 0;
  }
  bool seeks_goal() const override { return true; }

  std::span<const double> Fly(const Tick& tick) override {
    if (wishes_.cruise == 0 || tick.time >= thought_ + (kThinkEvery * world_.natural_time())) Think(tick);
    foresight_.steering().Locate(tick.state.data());
    return foresight_.steering().Control(manoeuvre_.data());
  }

 private:
  void Think(const Tick& tick) {
    const bool first = wishes_.cruise == 0;
    gauge_.Clearance(tick.time, tick.state, {});
    if (first) route_.Find(tick);
    const double left = route_.Remaining(tick.state.data(), 1, gauge_.goal(0));
    if (first) {
      wishes_.cruise = std::max(left / (kShareOfTime * world_.scene().time_limit),
                                kLeastPace * world_.scene().margin / world_.natural_time());
      thought_ = tick.time;
    }
    // A pilot who is getting nowhere keeps closer to the route, accepts tighter passages, and improvises.
    if (first || left < least_left_ - world_.scene().margin) least_left_ = left, progressed_ = tick.time;
    wishes_.caution = 1 / std::max(1.0, (tick.time - progressed_) / (kPatience * world_.natural_time()));
    ChooseDirections(tick);
    const double used = std::min(1.0, (tick.time - thought_) / foresight_.first_seconds());
    manoeuvre_.head(controls_) += used * (manoeuvre_.tail(controls_) - manoeuvre_.head(controls_));
    thought_ = tick.time;
    for (int round = 0; round < (first ? kFirstThoughts : 1); ++round) {
      LookAround(tick);
      Polish(tick, kFine);
      Polish(tick, kFine / 2);
    }
    if (wishes_.caution < 1) Improvise(tick);
  }

  // Pushes that each cruise, and are orthogonal in effort: along the coordinates of the pose, then any that are left.
  void ChooseDirections(const Tick& tick) {
    foresight_.steering().Locate(tick.state.data());
    const Regulator& regulator = foresight_.steering().regulator();
    if (&regulator == directed_ && wishes_.cruise == directed_cruise_) return;
    directed_ = &regulator, directed_cruise_ = wishes_.cruise;
    const RestFamily& family = world_.family();
    const Matrix speeds = route_.lengths().asDiagonal() * regulator.drift / wishes_.cruise;
    wishes_.effort = speeds.transpose().lazyProduct(speeds);
    wishes_.effort.diagonal() += (kLargestPush * family.half_ranges).cwiseAbs2().cwiseInverse();
    directions_.clear();
    const auto add = [&](Vector push) {
      const auto dot = [&](const Vector& a, const Vector& b) { return a.dot(wishes_.effort.lazyProduct(b)); };
      const double before = dot(push, push);
      for (const Vector& other : directions_) push -= dot(push, other) * other;
      if (dot(push, push) > 1e-4 * before) directions_.emplace_back(push / std::sqrt(dot(push, push)));
    };
    for (const int state : family.pose) add(-regulator.gain.col(state));
    for (int j = 0; j < controls_; ++j) add(Vector::Unit(controls_, j));
  }

  // Tries carrying on, stopping, and large changes, which get it off a ridge such as an obstacle dead ahead.
  void LookAround(const Tick& tick) {
    Matrix tries = manoeuvre_.transpose().replicate(2 + (2 * std::ssize(directions_)), 1);
    tries.row(1).setZero();
    for (int i = 0; i < directions_.size(); ++i) {
      tries.row(2 + (2 * i)) += kWide * directions_[i].transpose().replicate(1, 2);
      tries.row(3 + (2 * i)) -= kWide * directions_[i].transpose().replicate(1, 2);
    }
    cost_ = model::kUnlimited;
    KeepBest(tries, foresight_.Costs(tick, tries, wishes_));
  }

  // Tries manoeuvres at random, such as backing away to come at a doorway again, and improves the best of them.
  void Improvise(const Tick& tick) {
    Matrix tries = Matrix::Zero(kImprovisations, 2 * controls_);
    for (int i = 0; i < 2 * kImprovisations; ++i) {
      for (const Vector& direction : directions_) {
        tries.row(i / 2).segment((i % 2) * controls_, controls_) += kWide / 2 * random_() * direction;
      }
    }
    const Matrix kept = manoeuvre_.transpose();
    const double cost = std::exchange(cost_, model::kUnlimited);
    KeepBest(tries, foresight_.Costs(tick, tries, wishes_));
    for (int i = 1; i <= kFirstThoughts; ++i) Polish(tick, kFine / i);
    KeepBest(kept, Vector::Constant(1, cost));
  }

  // Newton's step for each direction of each push, from central differences, and then a search along their sum.
  void Polish(const Tick& tick, double change) {
    const Eigen::Index count = 2 * std::ssize(directions_);
    Matrix moves = Matrix::Zero(count, 2 * controls_);
    for (int i = 0; i < count; ++i) moves.row(i).segment((i % 2) * controls_, controls_) = change * directions_[i / 2];
    Matrix tries = manoeuvre_.transpose().replicate(2 * count, 1);
    tries.topRows(count) += moves;
    tries.bottomRows(count) -= moves;
    const Vector costs = foresight_.Costs(tick, tries, wishes_);
    Vector step = Vector::Zero(2 * controls_);
    for (int i = 0; i < count; ++i) {
      const double slope = (costs[i] - costs[count + i]) / 2;
      const double curvature = costs[i] + costs[count + i] - (2 * cost_);
      if (slope != 0) step -= slope / std::max(curvature, std::abs(slope) * change / kWide) * moves.row(i).transpose();
    }
    Matrix line = manoeuvre_.transpose().replicate(4, 1);
    for (int i = 0; i < line.rows(); ++i) line.row(i) += std::ldexp(1, -i) * step;
    KeepBest(tries, costs);
    KeepBest(line, foresight_.Costs(tick, line, wishes_));
  }

  void KeepBest(const Matrix& tries, const Vector& costs) {
    for (int i = 0; i < costs.size(); ++i) {
      if (costs[i] < cost_) cost_ = costs[i], manoeuvre_ = tries.row(i);
    }
  }

  const World& world_;
  const Eigen::Index controls_;
  Route route_;
  Foresight foresight_;
  Gauge gauge_;
  Foresight::Wishes wishes_{route_};  // With no cruise until the episode's first tick.
  std::vector<Vector> directions_;
  const Regulator* directed_ = nullptr;  // What the directions were chosen for, with the next.
  double directed_cruise_ = 0;
  NormalStream random_;
  Vector manoeuvre_;
  double cost_ = 0;
  double thought_ = 0;  // When it last did.
  double least_left_ = 0;
  double progressed_ = 0;  // When that was reached.
};

}  // namespace

std::unique_ptr<Pilot> MakeNavigator(const World& world) { return std::make_unique<Navigator>(world); }

}  // namespace understudy::simulation

#include "simulation/aimless.h"

#include <algorithm>
#include <cmath>

#include "simulation/normal_stream.h"
#include "simulation/steering.h"

namespace understudy::simulation {
namespace {

// What both pilots share: each holds one push for a while, then picks another by trying some out in its head.
class PushingPilot : public Pilot {
 public:
  explicit PushingPilot(const World& world) : world_(world), steering_(world, world.natural_time()), gauge_(world) {}

  void Begin(uint64_t seed) override {
    random_ = {seed};
    until_ = 0;
    push_ = Vector::Zero(world_.rest_control().size());
  }
  bool seeks_goal() const override { return false; }

 protected:
  // One that moves the pose in a random direction, as large as a half range.
  Vector RandomPush() {
    const RestFamily& family = world_.family();
    Vector push = Vector::Zero(push_.size());
    for (const int state : family.pose) {
      const Vector column = steering_.regulator().gain.col(state).cwiseQuotient(family.half_ranges);
      push += random_() * column.normalized();
    }
    if (push.isZero(0)) push = Vector::NullaryExpr(push.size(), std::ref(random_));
    return push.cwiseProduct(family.half_ranges) / push.cwiseAbs().maxCoeff();
  }

  Vector PoseVelocity(const Vector& push) const { return steering_.regulator().drift.lazyProduct(push); }
  // How fast the push moves the body, in margins for each natural time.
  double Pace(const Vector& push) const {
    const double speed = PoseVelocity(push).cwiseProduct(world_.family().leverage(world_.family().pose)).norm();
    return speed * world_.natural_time() / world_.scene().margin;
  }

  // The clearance once the push has been held for `time`.
  double ClearanceAfter(const Vector& push, double time, const Tick& tick) {
    Vector state = steering_.state();
    state(world_.family().pose) += time * PoseVelocity(push);
    return gauge_.Clearance(tick.time, {state.data(), tick.state.size()}, tick.obstacles);
  }

  const World& world_;
  Steering steering_;
  Gauge gauge_;
  NormalStream random_;
  double until_ = 0;
  Vector push_;
};

class RecklessPilot final : public PushingPilot {
 public:
  using PushingPilot::PushingPilot;

  std::span<const double> Fly(const Tick& tick) override {
    steering_.Locate(tick.state.data());
    if (tick.time >= until_) {
      until_ = tick.time + (world_.natural_time() * (1 + 7 * random_.Uniform()));
      jammed_ = random_.Uniform() < 0.5;
      jammed_ ? Jam() : Aim(tick);
    }
    return jammed_ ? steering_.Clipped(push_) : steering_.Control(push_.data());
  }

 private:
  void Jam() {
    for (int j = 0; j < push_.size(); ++j) {
      push_[j] = world_.rest_control()[j] + (2 * world_.family().half_ranges[j] * (random_.Uniform() < 0.5 ? -1 : 1));
    }
  }

  // At whatever the best of a few pushes would bring nearest.
  void Aim(const Tick& tick) {
    double least = model::kUnlimited;
    for (int trial = 0; trial < 24; ++trial) {
      const Vector push = RandomPush();
      const double clearance = ClearanceAfter(push, world_.natural_time() * std::min(4.0, 8 / Pace(push)), tick);
      if (trial > 0 && clearance >= least) continue;
      least = clearance;
      push_ = push;
    }
  }

  bool jammed_ = false;
};

class GentlePilot final : public PushingPilot {
 public:
  using PushingPilot::PushingPilot;

  std::span<const double> Fly(const Tick& tick) override {
    steering_.Locate(tick.state.data());
    const std::vector<int>& pose = world_.family().pose;
    if (until_ == 0) target_ = steering_.state();
    if (tick.time >= until_) Reconsider(tick);
    // It follows a moving target, and slowly forgets any part of the way there that it cannot go.
    const Vector lag = steering_.state() - target_;
    target_(pose) += (PoseVelocity(push_) + lag(pose) / (kMemory * world_.natural_time())) / world_.scene().rate;
    const Vector push = push_ + (steering_.regulator().gain - steering_.regulator().stop).lazyProduct(lag);
    return steering_.Control(push.data());
  }

 private:
  static constexpr double kStroll = 0.3;  // Paces, in margins for each natural time.
  static constexpr double kDodge = 2;
  static constexpr double kLargestPush = 0.5;
  static constexpr double kComfortable = 4;  // Margins.
  static constexpr double kForesight = 4;    // Natural times.
  static constexpr double kMemory = 20;

  Vector AtPace(const Vector& push, double pace) const {
    const double size = push.cwiseQuotient(world_.family().half_ranges).cwiseAbs().maxCoeff();
    return size > 0 ? push * std::min(pace / Pace(push), kLargestPush / size) : push;
  }

  // How well inside the limits, and out of the obstacles' way, the push would leave it; in margins.
  double Comfort(const Vector& push, const Tick& tick) {
    const double margin = world_.scene().margin;
    const double clearance = ClearanceAfter(push, kForesight * world_.natural_time(), tick);
    return std::min({clearance, gauge_.PathClearance(tick.obstacles), kComfortable * margin}) / margin;
  }

  void Reconsider(const Tick& tick) {
    until_ = tick.time + world_.natural_time() / 2;
    const bool in_the_way =
        Comfort(0 * push_, tick) < 2 && gauge_.PathClearance(tick.obstacles) < 2 * world_.scene().margin;
    const double pace = in_the_way ? kDodge : kStroll;
    push_ = AtPace(push_.isZero(0) || random_.Uniform() < 0.03 ? RandomPush() : push_, pace);
    double best = Comfort(push_, tick);
    for (int trial = 0; trial < 24 && best < kComfortable; ++trial) {
      const Vector push = AtPace(RandomPush(), pace);
      const double comfort = Comfort(push, tick);
      if (comfort <= best) continue;
      best = comfort;
      push_ = push;
    }
  }

  Vector target_;
};

}  // namespace

std::unique_ptr<Pilot> MakeRecklessPilot(const World& world) { return std::make_unique<RecklessPilot>(world); }
std::unique_ptr<Pilot> MakeGentlePilot(const World& world) { return std::make_unique<GentlePilot>(world); }

}  // namespace understudy::simulation

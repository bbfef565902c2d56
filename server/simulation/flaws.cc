#include "simulation/flaws.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "simulation/normal_stream.h"

namespace understudy::simulation {
namespace {

constexpr double kFreezeRate = 50;

class FlawedPilot final : public Pilot {
 public:
  FlawedPilot(std::unique_ptr<Pilot> pilot, const Flaws& flaws, const World& world)
      : pilot_(std::move(pilot)),
        world_(world),
        slip_(flaws.slip),
        freeze_(std::pow(flaws.freeze, kFreezeRate / world.scene().rate)),
        sights_(1 + std::llround(flaws.delay * world.scene().rate)),
        input_(world.rest_control().size()) {}

  void Begin(uint64_t seed) override {
    pilot_->Begin(seed);
    random_ = {seed};
    ticks_ = 0;
  }
  bool seeks_goal() const override { return pilot_->seeks_goal(); }

  std::span<const double> Fly(const Tick& tick) override {
    Sight& newest = sights_[ticks_ % sights_.size()];
    newest.time = tick.time;
    newest.state.assign(tick.state.begin(), tick.state.end());
    newest.obstacles.assign(tick.obstacles.begin(), tick.obstacles.end());
    if (ticks_++ > 0 && random_.Uniform() < freeze_) return input_;
    if (random_.Uniform() < slip_) {
      Slip();
    } else {
      const Sight& seen = sights_[ticks_ < sights_.size() ? 0 : ticks_ % sights_.size()];
      std::ranges::copy(pilot_->Fly({.time = seen.time, .state = seen.state, .obstacles = seen.obstacles}),
                        input_.begin());
    }
    return input_;
  }

 private:
  struct Sight {
    double time = 0;
    std::vector<double> state;
    std::vector<Obstacle> obstacles;
  };

  // Within the limits, or where one is missing, within a half range of the rest.
  void Slip() {
    for (int j = 0; j < input_.size(); ++j) {
      const model::Signal& control = world_.scene().plant.controls[j];
      const double half = world_.family().half_ranges[j];
      const double low = std::isfinite(control.min) ? control.min : world_.rest_control()[j] - half;
      const double high = std::isfinite(control.max) ? control.max : world_.rest_control()[j] + half;
      input_[j] = std::min(high, low + ((high - low) * random_.Uniform()));
    }
  }

  std::unique_ptr<Pilot> pilot_;
  const World& world_;
  double slip_;
  double freeze_;              // For each tick.
  std::vector<Sight> sights_;  // A ring.
  std::vector<double> input_;
  NormalStream random_;
  size_t ticks_ = 0;
};

}  // namespace

std::unique_ptr<Pilot> WithFlaws(std::unique_ptr<Pilot> pilot, const Flaws& flaws, const World& world) {
  return std::make_unique<FlawedPilot>(std::move(pilot), flaws, world);
}

}  // namespace understudy::simulation

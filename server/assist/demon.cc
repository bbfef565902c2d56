#include "assist/demon.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace understudy::assist {

using simulation::Authority;
using simulation::Reason;

Demon::Demon(std::shared_ptr<const simulation::World> world, std::unique_ptr<Autonomy> autonomy, double epsilon)
    : world_(std::move(world)),
      autonomy_(std::move(autonomy)),
      epsilon_(epsilon),
      gauge_(*world_),
      control_(world_->scene().plant.controls.size()) {}

simulation::Decision Demon::Decide(const simulation::Tick& tick) {
  const double clearance = gauge_.Clearance(tick.time, tick.state, tick.obstacles);
  autonomy_->Act(tick, control_);
  if (tick.input.empty()) return {control_, Authority::kAutonomy, Reason::kNoInput, clearance};
  if (!(clearance >= epsilon_)) return {control_, Authority::kAutonomy, Reason::kTooClose, clearance};
  if (Agreement(tick.input) >= 0) {
    std::ranges::copy(tick.input, control_.begin());
    return {control_, Authority::kHuman, Reason::kAgreed, clearance};
  }
  for (size_t i = 0; i < control_.size(); ++i) {
    const model::Signal& signal = world_->scene().plant.controls[i];
    control_[i] = std::clamp(0.0, signal.min, signal.max);
  }
  return {control_, Authority::kNobody, Reason::kDisagreed, clearance};
}

// The stick of a control that lacks a limit is centred on zero.
double Demon::Agreement(std::span<const double> input) const {
  double product = 0;
  for (int i = 0; i < control_.size(); ++i) {
    const model::Signal& signal = world_->scene().plant.controls[i];
    const double centre = std::isfinite(signal.max - signal.min) ? (signal.min + signal.max) / 2 : 0;
    const double half = world_->family().half_ranges[i];
    product += (input[i] - centre) / half * (control_[i] - centre) / half;
  }
  return product;
}

}  // namespace understudy::assist

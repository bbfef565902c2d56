#include "cloning/policy.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace understudy::cloning {

PolicyPilot::PolicyPilot(Policy policy, const simulation::World& world)
    : world_(world),
      policy_(std::move(policy)),
      eye_(policy_.senses, world),
      evaluate_(policy_.network),
      gauge_(world) {}

bool PolicyPilot::HasArrived(const simulation::Tick& tick) {
  gauge_.Clearance(tick.time, tick.state, {});
  return gauge_.at_goal();
}

std::span<const double> PolicyPilot::Fly(const simulation::Tick& tick) {
  const std::span<double> controls = evaluate_(eye_.Look(tick));
  for (int j = 0; j < controls.size(); ++j) {
    const model::Signal& control = world_.scene().plant.controls[j];
    controls[j] =
        std::isfinite(controls[j]) ? std::clamp(controls[j], control.min, control.max) : world_.rest_control()[j];
  }
  return controls;
}

}  // namespace understudy::cloning

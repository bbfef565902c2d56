// Simulated pilots that can fly any scene.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string_view>

#include "simulation/episode.h"

namespace understudy::simulation {

// `reckless` holds random extreme inputs and steers at the limits and obstacles. `gentle` keeps moving slowly, well
// inside them, and out of the way of obstacles. Neither seeks the goal. The world must outlive the pilot.
absl::StatusOr<std::unique_ptr<Pilot>> MakePilot(std::string_view name, const World& world);

}  // namespace understudy::simulation

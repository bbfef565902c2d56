// The simulated pilots, by name.
#pragma once

#include <absl/status/statusor.h>

#include <array>
#include <memory>
#include <string_view>

#include "simulation/episode.h"

namespace understudy::simulation {

// The first two fly any scene and ignore its goal. The others need a goal: `competent`, and the same with flaws.
inline constexpr std::array<std::string_view, 6> kPilotNames = {"reckless", "gentle", "competent",
                                                                "noisy",    "laggy",  "novice"};

// Refuses an unknown name, and a pilot who needs a goal in a scene without one.
absl::Status CheckPilot(std::string_view name, const model::Scene& scene);

// The world must outlive the pilot.
absl::StatusOr<std::unique_ptr<Pilot>> MakePilot(std::string_view name, const World& world);

}  // namespace understudy::simulation

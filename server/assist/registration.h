// Finds out, by rehearsal in simulation, whether and how the filter can keep a scene safe.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string>
#include <vector>

#include "base/progress.h"
#include "simulation/world.h"
#include "symbolic/compiler.h"

namespace understudy::assist {

// Raise this when the filter changes, so that remembered registrations are made again.
inline constexpr int kRegistrationVersion = 3;

// Depends only on the scene and its plant, so it can be remembered.
struct Registration {
  double time_scale = 0;  // Seconds; how brisk the backups are.
  // Of the rehearsal at that time scale, with the reckless pilot.
  int episodes = 0;
  double least_clearance = 0;
  double uncertified = 0;  // A share of the ticks.
  std::vector<std::string> warnings;
};

// Takes up to a few seconds. A scene that cannot be kept safe is refused as INVALID_ARGUMENT, with the reason.
absl::StatusOr<Registration> Register(const std::shared_ptr<const simulation::World>& world,
                                      symbolic::Compiler& compiler, const Observer& observer = nullptr);

}  // namespace understudy::assist

#include "simulation/pilots.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "simulation/aimless.h"
#include "simulation/flaws.h"
#include "simulation/navigator.h"

namespace understudy::simulation {

absl::Status CheckPilot(std::string_view name, const model::Scene& scene) {
  if (std::ranges::find(kPilotNames, name) == kPilotNames.end()) {
    return BadInput({.key = "pilot"},
                    fmt::format("'{}' is not a pilot; choose from {}", name, fmt::join(kPilotNames, ", ")));
  }
  if (scene.goal || name == "reckless" || name == "gentle") return absl::OkStatus();
  return BadInput({.key = "pilot"}, fmt::format("the {} pilot flies to a goal, and the scene '{}' has none; give it a "
                                                "`goal`, or choose reckless or gentle",
                                                name, scene.name));
}

absl::StatusOr<std::unique_ptr<Pilot>> MakePilot(std::string_view name, const World& world) {
  if (absl::Status status = CheckPilot(name, world.scene()); !status.ok()) return status;
  if (name == "reckless") return MakeRecklessPilot(world);
  if (name == "gentle") return MakeGentlePilot(world);
  if (name == "noisy") return WithFlaws(MakeNavigator(world), {.slip = 0.5}, world);
  if (name == "laggy") return WithFlaws(MakeNavigator(world), {.freeze = 0.92}, world);
  if (name == "novice") return WithFlaws(MakeNavigator(world), {.slip = 0.2, .freeze = 0.8, .delay = 0.2}, world);
  return MakeNavigator(world);
}

}  // namespace understudy::simulation

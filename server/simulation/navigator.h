// The competent simulated pilot. It picks a route to the scene's goal and cruises along it, lining up with gaps and
// dodging what comes towards it, by improving a manoeuvre in its head a few times a second.
#pragma once

#include <memory>

#include "simulation/episode.h"

namespace understudy::simulation {

// The scene must have a goal, and the world must outlive the pilot.
std::unique_ptr<Pilot> MakeNavigator(const World& world);

}  // namespace understudy::simulation

// Simulated pilots that fly any scene, and do not seek its goal. The world must outlive them.
#pragma once

#include <memory>

#include "simulation/episode.h"

namespace understudy::simulation {

// Holds random extreme inputs, and steers at the limits and obstacles.
std::unique_ptr<Pilot> MakeRecklessPilot(const World& world);
// Keeps moving slowly, well inside the limits and out of the way of obstacles.
std::unique_ptr<Pilot> MakeGentlePilot(const World& world);

}  // namespace understudy::simulation

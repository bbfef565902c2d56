// How a simulated pilot falls short of another.
#pragma once

#include <memory>

#include "simulation/episode.h"

namespace understudy::simulation {

struct Flaws {
  double slip = 0;    // The chance, whenever the pilot acts, of a uniformly random input.
  double freeze = 0;  // The chance, in each fiftieth of a second, of leaving the input as it is.
  double delay = 0;   // Seconds: the age of what the pilot sees.
};

// The world must outlive the pilot.
std::unique_ptr<Pilot> WithFlaws(std::unique_ptr<Pilot> pilot, const Flaws& flaws, const World& world);

}  // namespace understudy::simulation

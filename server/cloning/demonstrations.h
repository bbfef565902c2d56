// The episodes of a recording that are worth copying.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "base/matrix.h"
#include "recording/recording.h"
#include "simulation/arbiter.h"
#include "simulation/world.h"

namespace understudy::cloning {

struct Demonstration {
  size_t ticks() const { return times.size(); }
  simulation::Tick At(size_t tick) const;

  std::string outcome;  // As recorded; may be empty.
  std::vector<double> times;
  Matrix states;
  // Row k is what was decided at tick k, and so was applied the scene's delay later. The last few ticks have none.
  Matrix controls;
  std::vector<simulation::Obstacle> obstacles;  // Of every tick in turn.
  std::vector<size_t> first_obstacles = {0};    // For each tick, and for the end.
};

struct Demonstrations {
  std::vector<Demonstration> episodes;
  int skipped = 0;
  std::vector<std::string> warnings;
};

// Unless it is to take `all`, it takes the episodes whose outcome is "success", or "timeout" in a scene with no goal,
// and those with no outcome, or "ended", that stay clear of the scene's limits and obstacles. It needs two.
// The recording must have been imported for the world's plant.
absl::StatusOr<Demonstrations> FindDemonstrations(const recording::Recording& recording, const simulation::World& world,
                                                  bool all);

}  // namespace understudy::cloning

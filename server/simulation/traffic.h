// A scene's obstacles as they come and go during an episode.
#pragma once

#include <span>
#include <vector>

#include "model/scene.h"
#include "simulation/arbiter.h"
#include "simulation/normal_stream.h"

namespace understudy::simulation {

class Traffic {
 public:
  Traffic(const model::Scene& scene, uint64_t seed);

  // Launches those that are due, and moves the others. Times must not decrease.
  std::span<const Obstacle> At(double time, std::span<const double> state);

 private:
  Obstacle Launch(const model::ObstacleRule& rule, double time, std::span<const double> state);

  const model::Scene& scene_;
  NormalStream random_;
  std::vector<Obstacle> obstacles_;
  std::vector<double> due_;
  double time_ = 0;
};

}  // namespace understudy::simulation

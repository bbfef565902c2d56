// The scene's own obstacles, for a robot that does not say what it sees.
#pragma once

#include <vector>

#include "model/scene.h"
#include "simulation/arbiter.h"

namespace understudy::live {

class OwnObstacles {
 public:
  OwnObstacles() = default;
  explicit OwnObstacles(const model::Scene& scene);

  // False if the scene has others too, whose place is random or depends on the state at their launch.
  bool complete() const { return complete_; }
  // Whether these are all, and in the right place, for an episode that began at this time. Moving ones are not if that
  // is outside the scene's time limit, since the robot's clock then cannot be the scene's.
  bool AreAll(double began) const { return complete_ && (!moving_ || (began >= 0 && began <= time_limit_)); }

  // Adds where they are at a time on the scene's clock.
  void AddTo(std::vector<simulation::Obstacle>& obstacles, double time) const;

 private:
  struct Known {
    simulation::Obstacle launched;
    double every = 0;
  };

  std::vector<Known> known_;
  bool complete_ = true;
  bool moving_ = false;
  double time_limit_ = 0;
};

}  // namespace understudy::live

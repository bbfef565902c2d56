#include "live/own_obstacles.h"

#include <cmath>

#include "symbolic/traverse.h"

namespace understudy::live {

OwnObstacles::OwnObstacles(const model::Scene& scene) : time_limit_(scene.time_limit) {
  symbolic::Exprs parameters;
  symbolic::Exprs values;
  for (const model::Parameter& parameter : scene.plant.parameters) {
    parameters.push_back(parameter.symbol);
    values.emplace_back(parameter.value);
  }
  for (const model::ObstacleRule& rule : scene.obstacles) {
    bool fixed = true;
    const auto value = [&](const model::Draw& draw) {
      fixed = fixed && draw.width == 0 && draw.base.is_invariant();
      const double number = fixed ? symbolic::Substitute({&draw.base, 1}, parameters, values)[0].value() : 0;
      fixed = fixed && std::isfinite(number);
      return number;
    };
    Known known{.launched = {.radius = value(rule.radius)}, .every = rule.every};
    for (int axis = 0; axis < scene.dimensions; ++axis) {
      known.launched.at[axis] = value(rule.at[axis]);
      known.launched.velocity[axis] = value(rule.velocity[axis]);
      moving_ = moving_ || known.launched.velocity[axis] != 0;
    }
    if (fixed) known_.push_back(known);
    complete_ = complete_ && fixed;
  }
}

void OwnObstacles::AddTo(std::vector<simulation::Obstacle>& obstacles, double time) const {
  for (const Known& known : known_) {
    simulation::Obstacle& obstacle = obstacles.emplace_back(known.launched);
    const double flown = std::fmod(time, known.every);
    for (int axis = 0; axis < obstacle.at.size(); ++axis) obstacle.at[axis] += flown * obstacle.velocity[axis];
  }
}

}  // namespace understudy::live

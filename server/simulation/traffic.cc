#include "simulation/traffic.h"

#include "symbolic/traverse.h"

namespace understudy::simulation {

Traffic::Traffic(const model::Scene& scene, uint64_t seed)
    : scene_(scene), random_({seed}), obstacles_(scene.obstacles.size()), due_(scene.obstacles.size()) {}

std::span<const Obstacle> Traffic::At(double time, std::span<const double> state) {
  for (size_t i = 0; i < obstacles_.size(); ++i) {
    Obstacle& obstacle = obstacles_[i];
    for (size_t axis = 0; axis < obstacle.at.size(); ++axis)
      obstacle.at[axis] += (time - time_) * obstacle.velocity[axis];
    if (time + (0.5 / scene_.rate) < due_[i]) continue;
    obstacle = Launch(scene_.obstacles[i], time, state);
    due_[i] += scene_.obstacles[i].every;
  }
  time_ = time;
  return obstacles_;
}

Obstacle Traffic::Launch(const model::ObstacleRule& rule, double time, std::span<const double> state) {
  symbolic::Exprs symbols = {scene_.plant.time};
  symbolic::Exprs values = {time};
  for (size_t i = 0; i < state.size(); ++i) {
    symbols.push_back(scene_.plant.states[i].symbol);
    values.emplace_back(state[i]);
  }
  for (const model::Parameter& parameter : scene_.plant.parameters) {
    symbols.push_back(parameter.symbol);
    values.emplace_back(parameter.value);
  }
  const auto draw = [&](const model::Draw& from) {
    return symbolic::Substitute({&from.base, 1}, symbols, values)[0].value() + (from.width * random_.Uniform());
  };
  Obstacle obstacle{.radius = draw(rule.radius)};
  for (int axis = 0; axis < scene_.dimensions; ++axis) {
    obstacle.at[axis] = draw(rule.at[axis]);
    obstacle.velocity[axis] = draw(rule.velocity[axis]);
  }
  return obstacle;
}

}  // namespace understudy::simulation

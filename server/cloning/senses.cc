#include "cloning/senses.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace understudy::cloning {

std::vector<std::string> InputNames(const Senses& senses, const model::Plant& plant) {
  std::vector<std::string> names;
  for (int i = 0; i < plant.states.size(); ++i) {
    const std::string& name = plant.states[i].name;
    if (std::ranges::count(senses.angles, i) > 0) {
      names.insert(names.end(), {name + ".sin", name + ".cos"});
    } else {
      names.push_back(name);
    }
  }
  for (int rank = 0; rank < senses.obstacles; ++rank) {
    names.push_back(fmt::format("nearest.{}.nearness", rank));
    for (const char* prefix : {"", "v"}) {
      for (int axis = 0; axis < senses.dimensions; ++axis) {
        names.push_back(fmt::format("nearest.{}.{}{}", rank, prefix, "xyz"[axis]));
      }
    }
    names.push_back(fmt::format("nearest.{}.radius", rank));
  }
  return names;
}

Eye::Eye(Senses senses, const simulation::World& world)
    : senses_(std::move(senses)), gauge_(world), inputs_(InputNames(senses_, world.scene().plant).size()) {
  gaps_.reserve(simulation::kMaxObstacles);
}

std::span<const double> Eye::Look(const simulation::Tick& tick) {
  auto next = inputs_.begin();
  for (int i = 0; i < tick.state.size(); ++i) {
    const bool angle = std::ranges::count(senses_.angles, i) > 0;
    *next++ = angle ? std::sin(tick.state[i]) : tick.state[i];
    if (angle) *next++ = std::cos(tick.state[i]);
  }
  std::fill(next, inputs_.end(), 0);
  if (senses_.obstacles == 0 || tick.obstacles.empty()) return inputs_;

  gauge_.Clearance(tick.time, tick.state, {});
  const Eigen::Vector3d centre = gauge_.Centre(0);
  const auto offset_of = [&](int i) { return (Eigen::Vector3d(tick.obstacles[i].at.data()) - centre).eval(); };
  gaps_.clear();
  for (int i = 0; i < tick.obstacles.size(); ++i) {
    const double gap = offset_of(i).norm() - tick.obstacles[i].radius;
    if (std::isfinite(gap)) gaps_.emplace_back(gap, i);
  }
  const auto seen = gaps_.begin() + std::min<ptrdiff_t>(senses_.obstacles, std::ssize(gaps_));
  std::partial_sort(gaps_.begin(), seen, gaps_.end());
  for (const auto& [gap, i] : std::span(gaps_.begin(), seen)) {
    const Eigen::Vector3d offset = offset_of(i);
    const double nearness = 1 / (1 + (offset / senses_.reach).squaredNorm());
    *next++ = nearness;
    for (int axis = 0; axis < senses_.dimensions; ++axis) *next++ = nearness * offset[axis];
    for (int axis = 0; axis < senses_.dimensions; ++axis) *next++ = nearness * tick.obstacles[i].velocity[axis];
    *next++ = nearness * tick.obstacles[i].radius;
  }
  return inputs_;
}

}  // namespace understudy::cloning

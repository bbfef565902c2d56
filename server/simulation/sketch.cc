#include "simulation/sketch.h"

#include <algorithm>
#include <utility>

namespace understudy::simulation {

Sketch::Sketch(const model::Scene& scene)
    : scene_(scene), centre_(scene.plant, scene.body.empty() ? symbolic::Exprs() : scene.body[0].at) {}

void Sketch::Add(const Tick& tick, double clearance, bool last) {
  if (ticks_++ % stride_ != 0 && !last) {
    moments_.back().clearance = std::min(moments_.back().clearance, clearance);
    return;
  }
  if (moments_.size() == kMostRows) {
    std::vector<Moment> halved;
    for (size_t i = 0; i < kMostRows; i += 2) {
      halved.push_back(std::move(moments_[i]));
      halved.back().clearance = std::min(halved.back().clearance, moments_[i + 1].clearance);
    }
    moments_ = std::move(halved);
    stride_ *= 2;
  }
  moments_.push_back(
      {tick.time, clearance, {tick.state.begin(), tick.state.end()}, {tick.obstacles.begin(), tick.obstacles.end()}});
}

Matrix Sketch::Rows() const {
  Matrix rows(std::ssize(moments_), 2 + scene_.dimensions + std::ssize(scene_.plant.states));
  double* next = rows.data();
  for (const Moment& moment : moments_) {
    *next++ = moment.time;
    *next++ = moment.clearance;
    next = std::ranges::copy(centre_(moment.time, moment.state, {}), next).out;
    next = std::ranges::copy(moment.state, next).out;
  }
  return rows;
}

Matrix Sketch::Obstacles() const {
  std::vector<double> values;
  const size_t snapshots = std::min(kMostSnapshots, moments_.size());
  for (size_t snapshot = 0; snapshot < snapshots; ++snapshot) {
    const Moment& moment = moments_[(moments_.size() - 1) * snapshot / std::max<size_t>(1, snapshots - 1)];
    double number = 0;
    for (const Obstacle& obstacle : moment.obstacles) {
      values.insert(values.end(), {number++, obstacle.at[0], obstacle.at[1], obstacle.at[2], obstacle.radius});
    }
  }
  return Eigen::Map<const Matrix>(values.data(), std::ssize(values) / 5, 5);
}

}  // namespace understudy::simulation

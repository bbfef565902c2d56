// An episode thinned to what a drawing can show, in memory that does not grow with its length.
#pragma once

#include <vector>

#include "base/matrix.h"
#include "model/scene.h"
#include "simulation/arbiter.h"
#include "simulation/probe.h"

namespace understudy::simulation {

class Sketch {
 public:
  static constexpr size_t kMostRows = 500;
  static constexpr size_t kMostSnapshots = 8;

  explicit Sketch(const model::Scene& scene);

  void Add(const Tick& tick, double clearance, bool last);

  // A row holds the time, the least clearance until the next row, the first body part's centre if any, and the state.
  Matrix Rows() const;
  // At a few of those times, a row for each obstacle: its number, x, y, z and radius.
  Matrix Obstacles() const;

 private:
  struct Moment {
    double time;
    double clearance;
    std::vector<double> state;
    std::vector<Obstacle> obstacles;
  };

  const model::Scene& scene_;
  Probe centre_;
  std::vector<Moment> moments_;
  size_t ticks_ = 0;
  size_t stride_ = 1;
};

}  // namespace understudy::simulation

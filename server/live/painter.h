// Evaluates all that a drawing of a scene needs, so that a station need know nothing of its expressions.
#pragma once

#include <span>

#include "model/scene.h"
#include "simulation/arbiter.h"
#include "simulation/probe.h"
#include "understudy/v1/flights.pb.h"

namespace understudy::live {

// More than a display shows.
inline constexpr double kMostFramesASecond = 125;

// Any thread may use it. The scene's graph must outlive it.
class Painter {
 public:
  explicit Painter(const model::Scene& scene);

  const v1::Scenery& scenery() const { return scenery_; }

  // Sets the time, the state, the body, the obstacles and the poses. `control` may be empty.
  void Paint(const simulation::Tick& tick, std::span<const double> control, v1::Frame& frame) const;
  // `path` holds states, row by row.
  void PaintBackup(std::span<const double> path, v1::Frame& frame) const;

 private:
  v1::Scenery scenery_;
  simulation::Probe centres_;
  simulation::Probe poses_;
};

}  // namespace understudy::live

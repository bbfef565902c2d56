// A scene, compiled and analysed. Immutable, so any number of threads may share one.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <span>

#include "base/matrix.h"
#include "model/scene.h"
#include "simulation/arbiter.h"
#include "symbolic/compiler.h"

namespace understudy::simulation {

class World {
 public:
  // Refuses a plant that cannot rest near the scene's start.
  static absl::StatusOr<std::shared_ptr<const World>> Create(model::Scene scene, symbolic::Compiler& compiler);
  ~World();

  const model::Scene& scene() const;
  // A state of rest near the middle of the starts, and the control that holds it.
  const Vector& rest_state() const;
  const Vector& rest_control() const;
};

// Measures clearance without allocating. For one thread at a time.
class Gauge {
 public:
  explicit Gauge(const World& world);
  ~Gauge();
  // The least distance from the body to an obstacle, or value of a limit, in the unit of the margin.
  double Clearance(double time, std::span<const double> state, std::span<const Obstacle> obstacles);
};

}  // namespace understudy::simulation

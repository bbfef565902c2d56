// A scene, compiled and analysed. Immutable, so any number of threads may share one.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <span>

#include "base/matrix.h"
#include "model/scene.h"
#include "model/task.h"
#include "simulation/arbiter.h"
#include "simulation/rest.h"
#include "symbolic/compiler.h"

namespace understudy::simulation {

class World {
 public:
  // With their buffers.
  enum KernelIndex : uint8_t {
    kMeasure,  // the time and the state; the least limit, the goal and the body's centres
    kAdvance,  // the time and the state; the control and a normal number for each noise
  };

  // Refuses a plant that cannot rest near the scene's start.
  static absl::StatusOr<std::shared_ptr<const World>> Create(model::Scene scene, symbolic::Compiler& compiler);

  World(model::Scene scene, RestFamily family, std::shared_ptr<const symbolic::Program> program);

  const model::Scene& scene() const { return scene_; }
  const model::Task& task() const { return task_; }  // See AsTask.
  const RestFamily& family() const { return family_; }
  // A state of rest near the middle of the starts, and the control that holds it.
  const Vector& rest_state() const { return family_.cells[family_.home].state; }
  const Vector& rest_control() const { return family_.cells[family_.home].control; }
  // In which full control moves the body by a few margins, but at least a few ticks.
  double natural_time() const { return natural_time_; }

  const symbolic::Program& program() const { return *program_; }
  int substeps() const { return substeps_; }             // kAdvance takes this many steps for a tick.
  double fastest_rate() const { return fastest_rate_; }  // Of the plant's own modes at rest, in 1/s.
  // For steps of `seconds`, by default a tick's substeps.
  symbolic::LaneArray Constants(const Vector& parameters, double seconds = 0) const;
  const Vector& parameters() const { return parameters_; }

 private:
  model::Scene scene_;
  model::Task task_;
  RestFamily family_;
  std::shared_ptr<const symbolic::Program> program_;
  Vector parameters_;
  double fastest_rate_;
  int substeps_;
  double natural_time_;
};

// Measures clearance without allocating. For one thread at a time.
class Gauge {
 public:
  explicit Gauge(const World& world);

  // The least distance from the body to an obstacle, or value of a limit, in the unit of the margin.
  double Clearance(double time, std::span<const double> state, std::span<const Obstacle> obstacles);
  // Of the state last measured: the least distance from the body to where an obstacle is or will ever be.
  double PathClearance(std::span<const Obstacle> obstacles) const;
  bool at_goal() const { return goal(0) > 0; }

  // The same for a time and a state in each lane.
  void MeasureLanes(const symbolic::LaneArray& now);
  // Each obstacle counts as being wherever it will be from `from` seconds ahead, for `seconds` more.
  double LaneClearance(int lane, std::span<const Obstacle> obstacles, double from, double seconds) const;
  double goal(int lane) const;
  Eigen::Vector3d Centre(int part, int lane = 0) const;  // Of that part of the body.

 private:
  double Distance(int lane, std::span<const Obstacle> obstacles, double from, double seconds) const;

  const World& world_;
  symbolic::LaneArray constants_;
  symbolic::LaneArray input_;
  symbolic::LaneArray output_;
};

}  // namespace understudy::simulation

// Scores a movement that really happened by a task's cost terms, on its own samples:
//
//   term = final(x(T)) + sum_k (t_{k+1} - t_k) * running(x_k, u_k, t_k),
//
// which is a plan's own sum when the samples are the plan's.
#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "base/matrix.h"
#include "model/task.h"
#include "planning/plan.h"
#include "recording/plant_view.h"
#include "simulation/probe.h"

namespace understudy::learning {

// A signal that was not recorded is NaN.
struct Movement {
  std::string name;
  Vector times;     // From zero.
  Matrix states;    // One row a time.
  Matrix controls;  // Without the last.

  double duration() const { return times[times.size() - 1]; }
  Vector StateAt(double time) const;  // Linear between the samples.
};

// From that row on.
Movement MovementOf(const recording::PlantTrial& trial, Eigen::Index first = 0);
// With even steps.
Movement MovementOf(Matrix states, Matrix controls, double duration);

// Its first seconds. Refuses one that ends more than half a step sooner.
absl::StatusOr<Movement> Beginning(const Movement& movement, double duration);

// For each state, the root mean square of the distance at the times of `movement`.
Vector TrackingErrors(const Movement& movement, const Movement& plan);

struct Score {
  double cost = 0;
  Vector terms;                   // Before weighting.
  planning::Violation violation;  // Its step is a row of the movement.
};

class Scorer {
 public:
  // The task must outlive it.
  explicit Scorer(const model::Task& task);

  // Refuses a movement that lacks a signal which a term needs.
  absl::StatusOr<Score> operator()(const Movement& movement) const;

 private:
  planning::Violation WorstBreach(const Movement& movement) const;

  const model::Task& task_;
  simulation::Probe running_, final_, constraints_;
};

}  // namespace understudy::learning

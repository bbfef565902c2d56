// The autonomous partner of Maxwell's demon. It knows no goal, and minimises over a receding horizon
//
//   l = sum_i (travel_i (x_i - trim_i) / reach_i)^2 + barrier * sum_j max(0, 1 - clearance_j / range)^2,
//
// where i runs over the states that are not part of the pose, and j over the limits and the nearest obstacles.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <span>

#include "simulation/arbiter.h"
#include "simulation/world.h"
#include "symbolic/compiler.h"

namespace understudy::assist {

// Pure numbers, so that they serve any scene. docs/assistance.md says how they were chosen.
struct Tuning {
  double epsilon = 6.5;   // In margins.
  double horizon = 1;     // In the world's natural times, as is the next.
  double reach_time = 2;  // A state's reach is how far full control moves it in this time.
  double travel = 0.04;   // Scales the errors of the states that are the velocity of the pose, which a pilot needs.
  double range = 7;       // In margins.
  double barrier = 0.01;
  double terminal = 0.25;  // The last state counts for this share of the horizon.
  double effort = 0.004;   // The price of a control's distance from its trim, squared, in half ranges.
  // In half ranges. Without it, a plant that coasts would be opposed for ever, however slowly it moved.
  double dead_zone = 0.03;
  // Sequential Action Control alone.
  double eagerness = 100;  // The rate at which an action should lower the cost, in costs a horizon.
  double waiting = 100;    // The price of putting an action off by a whole horizon.
};

// `margins` as a distance, but never most of the clearance that the scene's limits leave to its rest.
double DistanceOf(const simulation::World& world, double margins);

// For one thread at a time. Act never allocates.
class Autonomy {
 public:
  virtual ~Autonomy() = default;
  // Writes a finite control within the limits.
  virtual void Act(const simulation::Tick& tick, std::span<double> control) = 0;
  virtual void Reset() = 0;
};

// The world must outlive them.
absl::StatusOr<std::unique_ptr<Autonomy>> MakeSac(const simulation::World& world, const Tuning& tuning,
                                                  symbolic::Compiler& compiler);
absl::StatusOr<std::unique_ptr<Autonomy>> MakeRecedingIlqg(const simulation::World& world, const Tuning& tuning,
                                                           symbolic::Compiler& compiler);

}  // namespace understudy::assist

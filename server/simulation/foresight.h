// What a simulated pilot expects of a manoeuvre: it imagines several at once, one in each SIMD lane, without noise.
#pragma once

#include <span>

#include "simulation/route.h"
#include "simulation/steering.h"
#include "simulation/world.h"

namespace understudy::simulation {

// A manoeuvre is two pushes, one after the other in a row: the first is held for `first_seconds`, then the second.
class Foresight {
 public:
  // What makes one manoeuvre better than another.
  struct Wishes {
    const Route& route;
    double cruise = 0;   // In the route's lengths a second.
    Matrix effort;       // push' effort push is 1 for a push that cruises.
    double caution = 1;  // See Dislike. It is also the trust in short cuts.
  };

  explicit Foresight(const World& world);

  Steering& steering() { return steering_; }
  double first_seconds() const;

  // For each row, the seconds that it would take to reach the goal, plus penalties for haste and for small clearances.
  Vector Costs(const Tick& tick, const Matrix& manoeuvres, const Wishes& wishes);

 private:
  void Imagine(const Tick& tick, const Matrix& manoeuvres, int first, const Wishes& wishes, std::span<double> costs);

  const World& world_;
  Steering steering_;
  Gauge gauge_;
  double step_;  // Seconds.
  int substeps_;
  symbolic::LaneArray constants_;
  symbolic::LaneArray now_;
  symbolic::LaneArray inputs_;
};

}  // namespace understudy::simulation

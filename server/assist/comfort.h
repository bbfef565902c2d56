// Turns a scene's bounds on the speed and jerk of an intervention into bounds on the controls, by the plant's
// linearisations at rest.
#pragma once

#include "simulation/probe.h"
#include "simulation/regulator.h"
#include "simulation/world.h"

namespace understudy::assist {

class Comfort {
 public:
  explicit Comfort(const simulation::World& world);

  // However the controls change within these rates, that adds no more than the bound to the jerk of any part of the
  // body, measured from tick to tick. Infinite without a bound.
  Vector Rates() const;
  // Weakens each row, a push on top of the regulator's stop, until no part settles at a speed above the bound.
  void Restrain(const simulation::Trim& trim, const simulation::Regulator& regulator, Matrix& pushes) const;

 private:
  Matrix Jacobian(const simulation::Trim& trim) const;  // Of the body's centres, by the state.
  double MostJerk(const simulation::Trim& trim, const Vector& rates) const;

  const simulation::World& world_;
  simulation::Probe centres_;
};

}  // namespace understudy::assist

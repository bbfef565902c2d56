// Linear-quadratic regulators about a trim, tuned by one time scale alone.
#pragma once

#include <utility>

#include "simulation/rest.h"

namespace understudy::simulation {

// How far full control can move each state in `time`.
Vector Reach(const RestFamily& family, const Trim& trim, double time);

// The control is its trim plus `gain` times the distance of the motion from its trim, and of the pose from a target.
// Each state is weighted by one over its reach squared, and each control by one over its half range squared.
struct Regulator {
  Regulator(const RestFamily& family, const Trim& trim, double time_scale, double tick);

  Matrix gain;
  Matrix stop;  // The gain without its pose columns: it comes to rest wherever it happens to.
  // The steady velocity of the pose under `stop` with a constant push added to each control.
  Matrix drift;
};

// The state transition of dx/dt = a x over `time`.
Matrix Transition(const Matrix& a, double time);

// The largest magnitude, and the largest real part, of the eigenvalues.
std::pair<double, double> Spectrum(const Matrix& a);

}  // namespace understudy::simulation

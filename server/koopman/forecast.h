// How well a generator predicts recordings, open loop.
#pragma once

#include <span>

#include "koopman/generator.h"

namespace understudy::koopman {

struct Forecast {
  double seconds = 0;  // The mean length of a simulation.
  // For each state, root mean squares at the simulations' ends: of the error, and of how far the state had moved.
  Vector errors;
  Vector changes;
  // The first stretch's first rows, with the simulation beside them. It starts again after each `seconds`.
  Stretch shown;
  Matrix simulated;

  double Score() const;  // Lower is better.
};

// Simulates from the recorded state for `horizon` seconds, or to the end of a shorter stretch, at most 200 times.
Forecast Predict(const Basis& basis, const Generator& generator, std::span<const Stretch> data, double horizon);

}  // namespace understudy::koopman

// Synthetic trials from equations written out here, so that they owe nothing to the code under test.
#pragma once

#include <functional>
#include <random>
#include <string>
#include <vector>

#include "identification/identify.h"

namespace understudy::identification {

// A plant with a position, its velocity and up to two controls.
struct Truth {
  using Controls = std::array<double, 2>;
  std::function<double(double q, double qd, const Controls& u)> acceleration;
  std::function<Controls(double t, int trial)> controls;  // Empty if there are none.
  int outputs = 0;
};

struct Sampling {
  int trials = 1;
  int rows = 200;
  double interval = 0.01;
  double jitter = 0;  // A share of the interval.
  int substeps = 4;   // Of RK4; zero for one Euler step.
  double start = 1;   // The first trial's position. Each further one's is a fifth less.
  double push = 0;    // The density of white noise on the acceleration.
  unsigned seed = 1;
};

// Both states are measured, without error.
std::vector<recording::PlantTrial> Synthesise(const Truth& truth, const Sampling& sampling);

// Adds noise in which consecutive samples are correlated by `correlation`.
void AddNoise(std::vector<recording::PlantTrial>& trials, int state, double deviation, unsigned seed,
              double correlation = 0);
void Forget(std::vector<recording::PlantTrial>& trials, int state);
void DeriveVelocity(std::vector<recording::PlantTrial>& trials);

absl::StatusOr<Identification> IdentifyText(const std::string& plant, const std::vector<recording::PlantTrial>& trials,
                                            const Options& options, const Observer& observer = {});

// qdd = -30 sin(q) - 0.4 qd, with guesses of 10 and 1.
Truth Pendulum();
inline const std::string kPendulum = R"(
name: pendulum
parameters: {gravity: 10, damping: 1}
states: [{name: q}, {name: qd}]
dynamics: {q: qd, qd: -gravity*sin(q) - damping*qd}
)";

}  // namespace understudy::identification

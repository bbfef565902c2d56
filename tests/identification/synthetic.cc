#include "identification/synthetic.h"

#include <cmath>

#include "support/files.h"

namespace understudy::identification {
namespace {

using recording::kMissing;
using recording::Origin;
using recording::PlantTrial;

recording::Signals Blank(int rows, int columns, Origin origin) {
  return {Matrix::Constant(rows, columns, kMissing), std::vector(columns, origin)};
}

void Step(const Truth& truth, const Truth::Controls& u, double h, double& q, double& v) {
  const double a1 = truth.acceleration(q, v, u);
  const double a2 = truth.acceleration(q + (h / 2 * v), v + (h / 2 * a1), u);
  const double a3 = truth.acceleration(q + (h / 2 * (v + h / 2 * a1)), v + (h / 2 * a2), u);
  const double a4 = truth.acceleration(q + (h * (v + h / 2 * a2)), v + (h * a3), u);
  q += h * (v + h / 6 * (a1 + a2 + a3));
  v += h / 6 * (a1 + 2 * a2 + 2 * a3 + a4);
}

}  // namespace

std::vector<PlantTrial> Synthesise(const Truth& truth, const Sampling& sampling) {
  std::mt19937 random(sampling.seed);
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::normal_distribution<double> normal;
  std::vector<PlantTrial> trials;
  for (int number = 0; number < sampling.trials; ++number) {
    PlantTrial& trial = trials.emplace_back("trial " + std::to_string(number), Vector(sampling.rows),
                                            Blank(sampling.rows, 2, Origin::kMeasured),
                                            Blank(sampling.rows, truth.controls ? 2 : 0, Origin::kMeasured),
                                            Blank(sampling.rows, truth.outputs, Origin::kAbsent));
    double t = 0;
    double q = sampling.start * (1 - 0.2 * number);
    double v = 0;
    for (int k = 0; k < sampling.rows; ++k) {
      trial.times[k] = t;
      trial.states.values.data()[2 * k] = q;
      trial.states.values.data()[(2 * k) + 1] = v;
      const Truth::Controls u = truth.controls ? truth.controls(t, number) : Truth::Controls();
      if (truth.controls && k + 1 < sampling.rows) std::ranges::copy(u, RowOf(trial.controls.values, k).begin());
      const double dt = sampling.interval * (1 + sampling.jitter * uniform(random));
      if (sampling.substeps == 0) std::tie(q, v) = std::pair(q + (dt * v), v + (dt * truth.acceleration(q, v, u)));
      for (int i = 0; i < sampling.substeps; ++i) Step(truth, u, dt / sampling.substeps, q, v);
      v += sampling.push * std::sqrt(dt) * normal(random);
      t += dt;
    }
  }
  return trials;
}

void AddNoise(std::vector<PlantTrial>& trials, int state, double deviation, unsigned seed, double correlation) {
  std::mt19937 random(seed + (1000 * state) + 77);
  std::normal_distribution<double> normal(0, deviation);
  for (PlantTrial& trial : trials) {
    double noise = normal(random);
    for (int k = 0; k < trial.times.size(); ++k) {
      trial.states.values.data()[(2 * k) + state] += noise;
      noise = correlation * noise + std::sqrt(1 - (correlation * correlation)) * normal(random);
    }
  }
}

void Forget(std::vector<PlantTrial>& trials, int state) {
  for (PlantTrial& trial : trials) {
    trial.states.values.col(state).setConstant(kMissing);
    trial.states.origins[state] = Origin::kAbsent;
  }
}

void DeriveVelocity(std::vector<PlantTrial>& trials) {
  for (PlantTrial& trial : trials) {
    Matrix& x = trial.states.values;
    for (Eigen::Index k = 0; k < x.rows(); ++k) {
      const Eigen::Index before = std::max<Eigen::Index>(k - 1, 0);
      const Eigen::Index after = std::min(k + 1, x.rows() - 1);
      x(k, 1) = (x(after, 0) - x(before, 0)) / (trial.times[after] - trial.times[before]);
    }
    trial.states.origins[1] = Origin::kDerived;
  }
}

absl::StatusOr<Identification> IdentifyText(const std::string& plant, const std::vector<PlantTrial>& trials,
                                            const Options& options, const Observer& observer) {
  static symbolic::Compiler compiler;
  return Identify(testing::Unwrap(model::ReadPlant({"plant.yaml", plant})), trials, options, compiler, observer);
}

Truth Pendulum() {
  return {.acceleration = [](double q, double qd, const Truth::Controls&) { return (-30 * std::sin(q)) - (0.4 * qd); }};
}

}  // namespace understudy::identification

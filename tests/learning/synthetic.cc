#include "learning/synthetic.h"

#include <random>

#include "planning/equations.h"
#include "support/tasks.h"
#include "symbolic/tape.h"
#include "symbolic/traverse.h"

namespace understudy::testing {
namespace {

using recording::Origin;

class Performer {
 public:
  Performer(const model::Task& task, const Rig& rig) : task_(task), rig_(rig), random_(rig.seed), step_(Step(task)) {}

  recording::PlantTrial Perform(const planning::Plan& plan) {
    const Eigen::Index n = plan.states.cols();
    const Eigen::Index m = plan.controls.cols();
    recording::PlantTrial trial{
        .name = "synthetic trial",
        .times = Vector::LinSpaced(task_.steps + 1, 0, task_.duration),
        .states = {plan.states, std::vector(n, Origin::kMeasured)},
        .controls = {Matrix::Constant(task_.steps + 1, m, recording::kMissing),
                     std::vector(m, rig_.commands_recorded ? Origin::kMeasured : Origin::kAbsent)},
        .outputs = {plan.outputs, std::vector(plan.outputs.cols(), Origin::kAbsent)}};
    Matrix& states = trial.states.values;
    std::vector<double> inputs = planning::Equations::ParameterValues(planning::ProblemFrom(task_, {}), task_.steps);
    inputs.insert(inputs.begin(), n + m + 1, 0);
    for (int k = 0; k < task_.steps; ++k) {
      Vector::Map(inputs.data(), n) = states.row(k);
      for (int i = 0; i < m; ++i) {
        const model::Signal& control = task_.plant.controls[i];
        const double correction = plan.gains.row(k).segment(i * n, n).dot(states.row(k) - plan.states.row(k));
        const double slip = Noise(rig_.motor_noise * planning::Range(control));
        inputs[n + i] =
            std::clamp(plan.controls(k, i) + (rig_.feedback ? correction : 0) + slip, control.min, control.max);
        if (rig_.commands_recorded) {
          trial.controls.values(k, i) = inputs[n + i] + Noise(rig_.command_noise * planning::Range(control));
        }
      }
      inputs[n + m] = k;
      states.row(k + 1) = Vector::Map(step_(inputs).data(), n);
      for (double& velocity : states.row(k + 1).tail(n / 2)) velocity += Noise(rig_.push_noise);
    }
    if (rig_.position_noise > 0) Blur(trial);
    return trial;
  }

 private:
  static symbolic::Tape Step(const model::Task& task) {
    symbolic::Graph graph;
    const planning::Equations eq(task, graph);
    return {symbolic::Join({eq.x, eq.u, symbolic::Exprs{eq.step}, eq.parameters}), eq.Next(eq.x, eq.u)};
  }

  double Noise(double deviation) { return deviation * std::normal_distribution()(random_); }

  void Blur(recording::PlantTrial& trial) {
    Matrix& states = trial.states.values;
    const Eigen::Index half = states.cols() / 2;
    for (double& position : states.leftCols(half).reshaped()) position += Noise(rig_.position_noise);
    for (int k = 0; k <= task_.steps; ++k) {
      const int before = std::max(k - 1, 0);
      const int after = std::min(k + 1, task_.steps);
      states.row(k).tail(half) =
          (states.row(after) - states.row(before)).head(half) / (trial.times[after] - trial.times[before]);
    }
    std::fill_n(trial.states.origins.rbegin(), half, Origin::kDerived);
  }

  const model::Task& task_;
  const Rig& rig_;
  std::mt19937 random_;
  symbolic::Tape step_;
};

}  // namespace

std::vector<recording::PlantTrial> Demonstrate(const model::Task& task, const Rig& rig) {
  Performer performer(task, rig);
  std::vector<recording::PlantTrial> trials;
  for (const planning::Plan& plan : Plans(task)) trials.push_back(performer.Perform(plan));
  return trials;
}

Vector TrueWeights(const model::Task& task) {
  const Vector weights = planning::ProblemFrom(task, {}).weights;
  return weights / weights.sum();
}

}  // namespace understudy::testing

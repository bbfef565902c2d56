#include "learning/commands.h"

#include "base/least_squares.h"
#include "planning/equations.h"
#include "symbolic/traverse.h"

namespace understudy::learning {
namespace {

symbolic::Tape StepOf(const model::Task& task) {
  symbolic::Graph graph;
  const planning::Equations eq(task, graph);
  return {symbolic::Join({eq.u, eq.x, symbolic::Exprs{eq.step}, eq.parameters}), eq.Next(eq.x, eq.u)};
}

}  // namespace

CommandInferrer::CommandInferrer(const model::Task& task) : task_(task), step_(StepOf(task)) {}

void CommandInferrer::Infer(const std::vector<bool>& known, Demonstration& demonstration) const {
  const Matrix& states = demonstration.states;
  const Eigen::Index n = states.cols();
  const Eigen::Index m = demonstration.controls.cols();
  const Vector units = (states.colwise().maxCoeff() - states.colwise().minCoeff()).cwiseMax(1e-9);
  planning::Problem problem = planning::ProblemFrom(task_, states.row(0));
  problem.duration = demonstration.duration;
  std::vector<double> inputs = planning::Equations::ParameterValues(problem, demonstration.steps());
  inputs.insert(inputs.begin(), m + n + 1, 0);
  Vector lower(m);
  Vector upper(m);
  Vector ranges(m);
  for (int k = 0; k < demonstration.steps(); ++k) {
    const Vector guess = demonstration.controls.row(k);
    for (int i = 0; i < m; ++i) {
      const model::Signal& control = task_.plant.controls[i];
      lower[i] = known[i] ? guess[i] : control.min;
      upper[i] = known[i] ? guess[i] : control.max;
      ranges[i] = planning::Range(control);
    }
    Vector::Map(&inputs[m], n) = states.row(k);
    inputs[m + n] = k;
    const auto miss = [&](const Vector& control) -> Vector {
      Vector::Map(inputs.data(), m) = control;
      return (Vector::Map(step_(inputs).data(), n) - states.row(k + 1).transpose()).cwiseQuotient(units);
    };
    // A muscle's force need not rise with its command, so a search that ends on a limit may have gone the wrong way.
    const Vector earlier = demonstration.controls.row(std::max(k - 1, 0));
    Vector best = MinimiseResiduals(miss, earlier, lower, upper, ranges);
    if ((lower.array() < upper.array() && (best.array() == lower.array() || best.array() == upper.array())).any()) {
      const Vector middle = (lower + upper).array().isFinite().select((lower + upper) / 2, guess);
      const Vector other = MinimiseResiduals(miss, middle, lower, upper, ranges);
      if (miss(other).squaredNorm() < 0.99 * miss(best).squaredNorm() - 1e-12) best = other;
    }
    demonstration.controls.row(k) = best;
  }
}

}  // namespace understudy::learning

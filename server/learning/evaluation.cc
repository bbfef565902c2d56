#include "learning/evaluation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.h"

namespace understudy::learning {
namespace {

symbolic::Exprs PartOfEachTerm(const model::Task& task, model::Formula model::CostTerm::* part) {
  symbolic::Exprs expressions;
  for (const model::CostTerm& term : task.costs) expressions.push_back((term.*part).value);
  return expressions;
}

symbolic::Exprs ConstraintsOf(const model::Task& task) {
  symbolic::Exprs expressions;
  for (const model::Formula& constraint : task.constraints) expressions.push_back(constraint.value);
  return expressions;
}

// The step that holds the time, or else the nearest.
Eigen::Index StepAt(const Vector& times, double time) {
  return std::clamp<Eigen::Index>(std::lower_bound(times.begin(), times.end(), time) - times.begin() - 1, 0,
                                  times.size() - 2);
}

std::vector<std::string> Unrecorded(const Movement& movement, const model::Plant& plant) {
  std::vector<std::string> names;
  for (int i = 0; i < plant.states.size(); ++i) {
    if (std::isnan(movement.states(0, i))) names.push_back(plant.states[i].name);
  }
  for (int j = 0; j < plant.controls.size(); ++j) {
    if (std::isnan(movement.controls(0, j))) names.push_back(plant.controls[j].name);
  }
  return names;
}

}  // namespace

Vector Movement::StateAt(double time) const {
  const Eigen::Index k = StepAt(times, time);
  const double share = (time - times[k]) / (times[k + 1] - times[k]);
  return ((1 - share) * states.row(k) + share * states.row(k + 1)).transpose();
}

Movement MovementOf(const recording::PlantTrial& trial, Eigen::Index first) {
  const Eigen::Index rows = trial.times.size() - first;
  return {trial.name, trial.times.tail(rows).array() - trial.times[first], trial.states.values.bottomRows(rows),
          trial.controls.values.middleRows(first, rows - 1)};
}

Movement MovementOf(Matrix states, Matrix controls, double duration) {
  Vector times = Vector::LinSpaced(states.rows(), 0, duration);
  return {"the plan", std::move(times), std::move(states), std::move(controls)};
}

absl::StatusOr<Movement> Beginning(const Movement& movement, double duration) {
  const auto steps = static_cast<double>(movement.controls.rows());
  if (steps == 0 || movement.duration() * (1 + 0.5 / steps) < duration) {
    return BadInput({movement.name}, fmt::format("it lasts {:.6g} s, but the movement to score takes {:.6g} s",
                                                 movement.duration(), duration));
  }
  const Eigen::Index last = StepAt(movement.times, duration * (1 - 1e-9)) + 1;
  Movement cut{movement.name, movement.times.head(last + 1), movement.states.topRows(last + 1),
               movement.controls.topRows(last)};
  cut.times[last] = duration;
  cut.states.row(last) = movement.StateAt(duration).transpose();
  return cut;
}

Vector TrackingErrors(const Movement& movement, const Movement& plan) {
  Vector squares = Vector::Zero(movement.states.cols());
  for (Eigen::Index k = 0; k < movement.times.size(); ++k) {
    squares += (movement.states.row(k).transpose() - plan.StateAt(movement.times[k])).cwiseAbs2();
  }
  return (squares / static_cast<double>(movement.times.size())).cwiseSqrt();
}

Scorer::Scorer(const model::Task& task)
    : task_(task),
      running_(task.plant, PartOfEachTerm(task, &model::CostTerm::running)),
      final_(task.plant, PartOfEachTerm(task, &model::CostTerm::final)),
      constraints_(task.plant, ConstraintsOf(task)) {}

absl::StatusOr<Score> Scorer::operator()(const Movement& movement) const {
  const Eigen::Index steps = movement.controls.rows();
  const auto terms = [](const std::vector<double>& values) -> Vector {
    return Vector::Map(values.data(), std::ssize(values));
  };
  Score score{.terms = terms(final_(movement.duration(), RowOf(movement.states, steps), {})),
              .violation = WorstBreach(movement)};
  for (Eigen::Index k = 0; k < steps; ++k) {
    score.terms += (movement.times[k + 1] - movement.times[k]) *
                   terms(running_(movement.times[k], RowOf(movement.states, k), RowOf(movement.controls, k)));
  }
  for (int i = 0; i < task_.costs.size(); ++i) {
    score.cost += task_.costs[i].weight * score.terms[i];
    if (std::isfinite(score.terms[i])) continue;
    const std::vector<std::string> missing = Unrecorded(movement, task_.plant);
    const std::string hint =
        fmt::format("; it does not hold {}: pair columns with those that the term needs, by --map NAME=COLUMN",
                    fmt::join(missing, ", "));
    return BadInput({movement.name},
                    fmt::format("the cost term '{}' has no value{}", task_.costs[i].name, missing.empty() ? "" : hint));
  }
  return score;
}

planning::Violation Scorer::WorstBreach(const Movement& movement) const {
  planning::Violation worst;
  for (int k = 0; k < movement.times.size(); ++k) {
    const auto note = [&](double breach, const std::string& name) {
      if (breach > worst.amount) worst = {breach, name, k};
    };
    const std::span<const double> state = RowOf(movement.states, k);
    for (size_t i = 0; i < state.size(); ++i) {
      const model::Signal& signal = task_.plant.states[i];
      note(std::max(signal.min - state[i], state[i] - signal.max), signal.name);
    }
    const std::vector<double> values =
        constraints_(movement.times[k], state,
                     k < movement.controls.rows() ? RowOf(movement.controls, k) : std::span<const double>());
    for (size_t i = 0; i < values.size(); ++i) note(-values[i], task_.constraints[i].name);
  }
  return worst;
}

}  // namespace understudy::learning

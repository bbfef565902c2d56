#include "planning/guess.h"

#include <algorithm>
#include <cmath>

#include "planning/equations.h"
#include "symbolic/traverse.h"

namespace understudy::planning {
namespace {

constexpr double kNudge = 0.02;  // Of a control's range.

Exprs Initial(const model::Plant& plant) {
  Exprs values;
  for (const model::Signal& control : plant.controls) values.push_back(control.initial);
  return values;
}

Exprs Inputs(const model::Plant& plant) {
  Exprs symbols;
  for (const model::Signal& state : plant.states) symbols.push_back(state.symbol);
  for (const model::Parameter& parameter : plant.parameters) symbols.push_back(parameter.symbol);
  symbols.push_back(plant.time);
  return symbols;
}

// A slow wave, different for each control, about a centre that is finite and off the limits.
void Nudge(const model::Signal& signal, int index, Matrix::ColXpr values) {
  const double amplitude = kNudge * Range(signal);
  for (int k = 0; k < values.size(); ++k) {
    const double centre = std::isfinite(values[k]) ? values[k] : 0;
    const double phase = index + ((2.0 + index) * k / static_cast<double>(values.size()));
    values[k] = std::min(std::max(centre, signal.min + (2 * amplitude)), signal.max - (2 * amplitude)) +
                (amplitude * std::cos(phase));
  }
}

}  // namespace

Guesser::Guesser(const model::Task& task)
    : signals_(task.plant.controls),
      initial_(Inputs(task.plant), Initial(task.plant)),
      varies_with_time_(std::ranges::count(symbolic::DependsOn(Initial(task.plant), {&task.plant.time, 1}), true) > 0),
      controls_(task.steps, signals_.size()) {}

void Guesser::FillFromPlant(const Problem& problem) {
  Vector inputs(problem.start.size() + problem.parameters.size() + 1);
  const auto at_step = [&](int k) {
    inputs << problem.start, problem.parameters, k * problem.duration / static_cast<double>(controls_.rows());
    return initial_(SpanOf(inputs));
  };
  if (varies_with_time_) {
    for (int k = 0; k < controls_.rows(); ++k) std::ranges::copy(at_step(k), RowOf(controls_, k).begin());
    return;
  }
  const std::vector<double> values = at_step(0);
  for (int i = 0; i < controls_.cols(); ++i) controls_.col(i).setConstant(values[i]);
}

const Matrix& Guesser::Controls(const Problem& problem, Attempt attempt) {
  if (problem.guess.size() > 0) {
    controls_ = problem.guess;
  } else {
    FillFromPlant(problem);
  }
  for (int i = 0; i < controls_.cols(); ++i) {
    const model::Signal& signal = signals_[i];
    auto column = controls_.col(i);
    if (attempt >= Attempt::kNudged) {
      if (attempt == Attempt::kMiddle) column.setConstant((signal.min + signal.max) / 2);
      Nudge(signal, i, column);
    }
    column = column.cwiseMax(signal.min).cwiseMin(signal.max);
  }
  return controls_;
}

Vector Guesser::ControlBefore(const Problem& problem) {
  if (problem.control_before.size() > 0) return problem.control_before;
  const Problem cold{.start = problem.start, .parameters = problem.parameters, .duration = problem.duration};
  return Controls(cold, Attempt::kAsGiven).row(0);
}

}  // namespace understudy::planning

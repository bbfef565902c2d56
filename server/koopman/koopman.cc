#include "koopman/koopman.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "koopman/plant_file.h"
#include "model/signals.h"
#include "model/yaml_file.h"
#include "symbolic/parser.h"

namespace understudy::koopman {
namespace {

constexpr int64_t kLeastSteps = 100;

absl::Status CheckSignals(const recording::PlantTrial& trial, const recording::Signals& signals,
                          const std::vector<model::Signal>& declared) {
  for (int i = 0; i < declared.size(); ++i) {
    if (!signals.has(i)) {
      return BadInput({.file = trial.name},
                      fmt::format("'{}' was not recorded, and a Koopman model needs every state and control; with "
                                  "known equations, `identify` can do without",
                                  declared[i].name));
    }
    if (!signals.values.col(i).head(trial.times.size() - 1).allFinite()) {
      return BadInput({.file = trial.name}, fmt::format("'{}' has a gap; bridge it with --fill-gaps, or cut the trial "
                                                        "there with --split-at-gaps",
                                                        declared[i].name));
    }
  }
  return absl::OkStatus();
}

// An angle that wraps goes on past its turn.
Stretch StretchOf(const recording::PlantTrial& trial, const Basis& basis) {
  Stretch stretch{trial.times, Matrix(trial.times.size(), trial.states.values.cols() + trial.controls.values.cols())};
  stretch.points << trial.states.values, trial.controls.values;
  for (int i = 0; i < trial.states.values.cols(); ++i) {
    for (Eigen::Index row = 1; row < trial.times.size() && basis.is_angle(i); ++row) {
      stretch.points(row, i) = model::Unwrapped(stretch.points(row, i), stretch.points(row - 1, i));
    }
  }
  return stretch;
}

int64_t StepsOf(std::span<const Stretch> data) {
  int64_t steps = 0;
  for (const Stretch& stretch : data) steps += stretch.times.size() - 1;
  return steps;
}

// Every so-manyth trial is held out, or the end of a single one.
std::pair<std::vector<Stretch>, std::vector<Stretch>> HoldOut(const std::vector<Stretch>& data, double share) {
  std::vector<Stretch> fitted;
  std::vector<Stretch> held;
  if (data.size() == 1) {
    const Stretch& all = data[0];
    const auto last = static_cast<Eigen::Index>(std::ceil(share * static_cast<double>(all.times.size() - 1))) + 1;
    const Eigen::Index first = all.times.size() - last + 1;
    return {{{all.times.head(first), all.points.topRows(first)}},
            {{all.times.tail(last), all.points.bottomRows(last)}}};
  }
  for (size_t i = 0; i < data.size(); ++i) {
    const bool due = static_cast<double>(held.size() + 1) <= (share * static_cast<double>(i + 1)) + 1e-9;
    (due || (held.empty() && i + 1 == data.size()) ? held : fitted).push_back(data[i]);
  }
  return {fitted, held};
}

// Whichever kind of middle predicts the data better.
Generator FitBest(const Basis& basis, std::span<const Stretch> data, int states, double horizon) {
  const Generator first = FitGenerator(basis, data, states, nullptr, Middle::kMeasured);
  const Generator measured = FitGenerator(basis, data, states, &first, Middle::kMeasured);
  const Generator predicted = FitGenerator(basis, data, states, &first, Middle::kPredicted);
  return Predict(basis, predicted, data, horizon).Score() < Predict(basis, measured, data, horizon).Score() ? predicted
                                                                                                            : measured;
}

bool Uses(const std::string& equation, const std::string& name) {
  const absl::StatusOr<symbolic::Syntax> syntax = symbolic::Syntax::Parse(equation);
  return syntax.ok() && std::ranges::count(syntax->UsedNames(), name) > 0;
}

}  // namespace

absl::Status Validate(const Options& options) {
  if (options.name.empty()) return BadInput({.key = "name"}, "is missing; the new plant needs one");
  if (const std::string fault = model::LabelFault(options.name); !fault.empty())
    return BadInput({.key = "name"}, fault);
  if (!(options.hold_out >= 0 && options.hold_out <= 0.9))
    return BadInput({.key = "hold_out"}, "must be from 0 to 0.9");
  if (!(options.horizon > 0)) return BadInput({.key = "horizon"}, "must be above zero");
  return absl::OkStatus();
}

absl::StatusOr<Model> Learn(const Source& outline, const model::Plant& plant,
                            std::span<const recording::PlantTrial> trials, const Options& options,
                            const Observer& observer) {
  const absl::StatusOr<Basis> basis = Basis::Create(plant, options.angles, options.basis);
  if (!basis.ok()) return basis.status();
  std::vector<Stretch> data;
  for (const recording::PlantTrial& trial : trials) {
    absl::Status status = CheckSignals(trial, trial.states, plant.states);
    status.Update(CheckSignals(trial, trial.controls, plant.controls));
    if (!status.ok()) return status;
    if (trial.times.size() > 1) data.push_back(StretchOf(trial, *basis));
  }
  Model model{.candidates = basis->size(), .steps = StepsOf(data), .held_out = options.hold_out > 0};
  const auto [fitted, held] = model.held_out && !data.empty() ? HoldOut(data, options.hold_out) : std::pair(data, data);
  if (StepsOf(fitted) < kLeastSteps) {
    return BadInput({.key = "recordings"}, fmt::format("{} steps are left to fit, and a model needs at least {}",
                                                       StepsOf(fitted), kLeastSteps));
  }

  const int states = static_cast<int>(plant.states.size());
  const absl::Status cancelled = absl::CancelledError("cancelled");
  if (observer && !observer({.done = 0, .total = 2, .stage = "fitting"})) return cancelled;
  const Generator generator = FitBest(*basis, data, states, options.horizon);
  if (observer && !observer({.done = 1, .total = 2, .stage = "testing"})) return cancelled;
  model.forecast = Predict(*basis, model.held_out ? FitBest(*basis, fitted, states, options.horizon) : generator, held,
                           options.horizon);
  model.noise = generator.noise.rowwise().norm();
  model.outliers = generator.outliers;
  for (const Selection& rate : generator.rates) model.equations.push_back(Equation(*basis, rate));
  for (const model::Signal& control : plant.controls) {
    if (std::ranges::none_of(model.equations, [&](const std::string& text) { return Uses(text, control.name); })) {
      model.idle_controls.push_back(control.name);
    }
  }
  const std::string description = fmt::format(
      "A Koopman model, learnt from {} recorded steps. It is known to hold only where they went.", model.steps);
  absl::StatusOr<Source> file = WritePlant(outline, plant, options.name, description, *basis, generator);
  if (!file.ok()) return file.status();
  model.file = *std::move(file);
  return model;
}

}  // namespace understudy::koopman

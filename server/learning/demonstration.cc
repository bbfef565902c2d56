#include "learning/demonstration.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "learning/commands.h"
#include "learning/groups.h"
#include "learning/smoothing.h"
#include "model/limits.h"
#include "model/signals.h"
#include "planning/guess.h"
#include "symbolic/traverse.h"

namespace understudy::learning {
namespace {

using recording::Origin;
using recording::PlantTrial;

constexpr int kLeastSamples = 4;
constexpr double kLikeStep = 1.8;  // Samples within this factor of the task's step serve as steps themselves.
constexpr double kMostNumbers = 5e7;

std::vector<Channel> ChooseChannels(const model::Plant& plant, std::span<const PlantTrial> trials, bool with_outputs) {
  std::vector<Channel> channels;
  for (int i = 0; i < plant.states.size(); ++i) {
    if (std::ranges::any_of(trials, [&](const auto& trial) { return trial.states.origins[i] == Origin::kMeasured; })) {
      channels.push_back({plant.states[i].name, plant.states[i].unit, false, i});
    }
  }
  symbolic::Exprs controls;
  for (const model::Signal& control : plant.controls) controls.push_back(control.symbol);
  for (int i = 0; i < plant.outputs.size(); ++i) {
    if (!with_outputs && std::ranges::count(plant.measurements, plant.outputs[i].name, &model::Measurement::name) == 0)
      continue;
    if (std::ranges::any_of(trials, [&](const auto& trial) { return trial.outputs.origins[i] == Origin::kMeasured; }) &&
        !symbolic::DependsOn({&plant.outputs[i].value, 1}, controls)[0]) {
      channels.push_back({plant.outputs[i].name, "", true, i});
    }
  }
  return channels;
}

double Duration(const PlantTrial& trial) { return trial.times[trial.times.size() - 1] - trial.times[0]; }

double StepsFor(const model::Task& task, const PlantTrial& trial) {
  const auto intervals = static_cast<double>(trial.times.size() - 1);
  const double steps_in_interval = Duration(trial) / intervals / (task.duration / task.steps);
  if (steps_in_interval < 1 / kLikeStep)
    return std::max(std::round(intervals * steps_in_interval), kLeastSamples - 1.0);
  return steps_in_interval < kLikeStep ? intervals : intervals * std::round(steps_in_interval);
}

// One trial on its grid.
class Gridder {
 public:
  Gridder(const PlantTrial& trial, int steps)
      : trial_(trial), steps_(steps), dt_(Duration(trial) / steps), times_(trial.times.array() - trial.times[0]) {}

  Vector Measured(const Channel& channel) const {
    const recording::Signals& signals = channel.is_output ? trial_.outputs : trial_.states;
    Vector nodes = Vector::Constant(steps_ + 1, recording::kMissing);
    if (signals.origins[channel.index] != Origin::kMeasured) return nodes;
    const Eigen::Index rows = signals.values.rows() - (std::isnan(signals.values.bottomRows(1)(channel.index)) ? 1 : 0);
    const Signal signal(times_.head(rows), signals.values.col(channel.index).head(rows));
    for (int k = 0; k <= steps_; ++k) {
      if (signal.Distance(k * dt_) <= dt_ / 2) nodes[k] = signal.At(k * dt_, 0.75 * dt_);
    }
    return nodes;
  }

  Vector State(int index, const model::Signal& state) const {
    return Smoothed({times_, trial_.states.values.col(index)}, 0, steps_ + 1, state);
  }

  // A command counts as a sample at the middle of the time for which it is held.
  Vector Control(int index, const model::Signal& control) const {
    const Eigen::Index rows = times_.size() - 1;
    return Smoothed({(times_.head(rows) + times_.tail(rows)) / 2, trial_.controls.values.col(index).head(rows)}, 0.5,
                    steps_, control);
  }

 private:
  Vector Smoothed(const Signal& signal, double offset, int count, const model::Signal& limits) const {
    const double width = std::max(signal.SmoothingWidth(), 0.75 * dt_);
    Vector values(count);
    for (int k = 0; k < count; ++k)
      values[k] = std::clamp(signal.At((k + offset) * dt_, width), limits.min, limits.max);
    return values;
  }

  const PlantTrial& trial_;
  int steps_;
  double dt_;
  Vector times_;
};

Demonstration OnGrid(model::Task task, const PlantTrial& trial, std::span<const Channel> channels) {
  task.steps = static_cast<int>(StepsFor(task, trial));
  task.duration = Duration(trial);
  const model::Plant& plant = task.plant;
  const Gridder gridder(trial, task.steps);
  Demonstration demonstration{.name = trial.name,
                              .duration = task.duration,
                              .measured = Matrix(task.steps + 1, channels.size()),
                              .states = Matrix(task.steps + 1, plant.states.size())};
  for (int i = 0; i < channels.size(); ++i) demonstration.measured.col(i) = gridder.Measured(channels[i]);
  for (int i = 0; i < plant.states.size(); ++i) {
    const model::Signal& state = plant.states[i];
    const double start = state.starts_as < 0 ? state.initial.value() : demonstration.states(0, state.starts_as);
    demonstration.states.col(i) =
        trial.states.has(i) ? gridder.State(i, state) : Vector::Constant(task.steps + 1, start);
  }
  demonstration.controls = planning::Guesser(task).Controls(planning::ProblemFrom(task, demonstration.states.row(0)),
                                                            planning::Attempt::kAsGiven);
  const Vector initial = demonstration.controls.row(0);
  Vector before = initial;
  for (int i = 0; i < plant.controls.size(); ++i) {
    if (!trial.controls.has(i)) continue;
    demonstration.controls.col(i) = gridder.Control(i, plant.controls[i]);
    before[i] = model::Slew(plant.controls[i], initial[i], trial.controls.values(0, i), task.duration / task.steps);
    before[i] = std::clamp(before[i], plant.controls[i].min, plant.controls[i].max);
  }
  if (before != initial) demonstration.control_before = before;
  return demonstration;
}

absl::Status CheckSizes(const model::Task& task, std::span<const PlantTrial> trials) {
  if (trials.empty()) return BadInput({.key = "recordings"}, "there is no trial to learn from");
  const model::Plant& plant = task.plant;
  const auto numbers_in_node =
      static_cast<double>(plant.states.size() * (task.costs.size() + plant.states.size() + plant.controls.size()));
  double numbers = 0;
  for (const PlantTrial& trial : trials) {
    if (trial.times.size() < kLeastSamples) {
      return BadInput({trial.name}, fmt::format("it has {} samples, and a demonstration needs at least {}",
                                                trial.times.size(), kLeastSamples));
    }
    const double steps = StepsFor(task, trial);
    numbers += steps * numbers_in_node;
    if (steps > model::kMaxSteps || numbers > kMostNumbers) {
      return BadInput(
          {trial.name},
          fmt::format("at the task's step of {:.3g} s, this trial of {:.3g} s takes the demonstrations over "
                      "the limit of their size; cut them into single movements, or use fewer",
                      task.duration / task.steps, Duration(trial)));
    }
  }
  return absl::OkStatus();
}

bool AllPresent(const recording::Signals& signals) { return std::ranges::count(signals.origins, Origin::kAbsent) == 0; }

}  // namespace

std::vector<std::vector<size_t>> Demonstrations::ByLength() const {
  std::vector<int> steps;
  for (const Demonstration& trial : trials) steps.push_back(trial.steps());
  std::vector<std::vector<size_t>> groups;
  for (auto& [length, group] : GroupsOf(steps)) groups.push_back(std::move(group));
  return groups;
}

absl::StatusOr<Demonstrations> Prepare(const model::Task& task, std::span<const PlantTrial> trials) {
  if (absl::Status status = CheckSizes(task, trials); !status.ok()) return status;
  Demonstrations result;
  result.states_known = std::ranges::all_of(trials, AllPresent, &PlantTrial::states);
  result.controls_recorded = std::ranges::all_of(trials, AllPresent, &PlantTrial::controls);
  result.channels = ChooseChannels(task.plant, trials, !result.states_known);
  const CommandInferrer inferrer(task);
  for (const PlantTrial& trial : trials) {
    Demonstration& demonstration = result.trials.emplace_back(OnGrid(task, trial, result.channels));
    if (demonstration.measured.array().isNaN().all()) {
      return BadInput({trial.name}, fmt::format("it holds no state of the plant '{}', such as '{}', and no output that "
                                                "shows the movement",
                                                task.plant.name, task.plant.states[0].name));
    }
    if (!AllPresent(trial.states) || AllPresent(trial.controls)) continue;
    std::vector<bool> known;
    for (const Origin origin : trial.controls.origins) known.push_back(origin != Origin::kAbsent);
    inferrer.Infer(known, demonstration);
  }
  return result;
}

planning::Problem Demonstration::AsProblem(const model::Task& task, const Vector& weights, bool guided) const {
  planning::Problem problem = planning::ProblemFrom(task, states.row(0));
  problem.weights = weights;
  problem.duration = duration;
  problem.guess = controls;
  problem.control_before = control_before;
  if (guided) problem.guide = states;
  return problem;
}

}  // namespace understudy::learning

#include "simulation/recorder.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "symbolic/traverse.h"

namespace understudy::simulation {
namespace {

using recording::kMissing;

double WordIndex(std::string_view word, recording::Column& column) {
  if (word.empty()) return kMissing;
  const auto index = std::ranges::find(column.words, word) - column.words.begin();
  if (index == std::ssize(column.words)) column.words.emplace_back(word);
  return static_cast<double>(index);
}

symbolic::Exprs OutputsOf(const model::Plant& plant) {
  symbolic::Exprs outputs;
  for (const model::Formula& output : plant.outputs) outputs.push_back(output.value);
  return outputs;
}

}  // namespace

std::string_view NameOf(Reason reason) {
  static constexpr std::array kNames = {"unassisted", "safe",      "unsafe",    "no_backup", "no_input",
                                        "agreed",     "disagreed", "too_close", "rejected",  "nearest"};
  return kNames.at(static_cast<size_t>(reason));
}

std::string_view NameOf(Outcome outcome) {
  static constexpr std::array kNames = {"success", "crash", "timeout"};
  return kNames.at(static_cast<size_t>(outcome));
}

Recorder::Recorder(const model::Scene& scene, const std::vector<recording::Column>& further)
    : states_(scene.plant.states.size()),
      controls_(scene.plant.controls.size()),
      further_(further.size()),
      dimensions_(scene.dimensions),
      outputs_(scene.plant, OutputsOf(scene.plant)) {
  const model::Plant& plant = scene.plant;
  recording_.scene = scene.text;
  recording_.plant = scene.plant_text;
  std::vector<recording::Column>& columns = recording_.columns;
  for (const model::Signal& state : plant.states) columns.push_back({state.name, state.unit});
  for (const model::Signal& control : plant.controls) columns.push_back({control.name, control.unit});
  for (const model::Formula& output : plant.outputs) columns.push_back({output.name});
  signals_ = columns.size();
  symbolic::Exprs controls;
  for (const model::Signal& control : plant.controls) controls.push_back(control.symbol);
  for (const model::Measurement& measurement : plant.measurements) {
    const auto column = std::ranges::find(columns, measurement.name, &recording::Column::name);
    column->unit = measurement.unit;
    measured_.emplace_back(column - columns.begin(), symbolic::DependsOn({&measurement.value, 1}, controls)[0]);
  }
  for (const model::Signal& control : plant.controls) columns.push_back({"asked." + control.name, control.unit});
  for (const char* name : {"assist.reason", "assist.clearance", "assist.certified"}) columns.push_back({name});
  columns.insert(columns.end(), further.begin(), further.end());
  fixed_columns_ = columns.size();
}

void Recorder::AddObstacleColumns() {
  const auto add = [&](std::string_view prefix, std::string_view name) {
    recording_.columns.push_back({.name = fmt::format("obstacle.{}.{}{}", obstacles_, prefix, name),
                                  .values = std::vector(recording_.times.size(), kMissing)});
  };
  for (const std::string_view prefix : {"", "v"}) {
    for (int axis = 0; axis < dimensions_; ++axis) add(prefix, std::string_view("xyz").substr(axis, 1));
  }
  add("", "radius");
  ++obstacles_;
}

void Recorder::Add(const Row& row) {
  while (obstacles_ < row.obstacles.size()) AddObstacleColumns();
  recording_.times.push_back(row.time);
  auto column = recording_.columns.begin();
  const auto put = [&](double value) { (column++)->values.push_back(std::isfinite(value) ? value : kMissing); };
  const auto put_all = [&](std::span<const double> values, size_t count) {
    for (size_t i = 0; i < count; ++i) put(i < values.size() ? values[i] : kMissing);
  };

  put_all(row.state, states_);
  put_all(row.applied, controls_);
  for (const double output : outputs_(row.time, row.state, row.applied)) put(output);
  put_all(row.asked, controls_);
  put(WordIndex(row.reason, *column));
  put(row.clearance);
  put(row.certified);
  put_all(row.further, further_);
  for (const Obstacle& obstacle : row.obstacles) {
    put_all(obstacle.at, dimensions_);
    put_all(obstacle.velocity, dimensions_);
    put(obstacle.radius);
  }
  put_all({}, recording_.columns.end() - column);

  if (row.readings.empty()) return;
  for (size_t i = 0; i < signals_; ++i) recording_.columns[i].derived = i < states_ || i >= states_ + controls_;
  for (size_t i = 0; i < measured_.size(); ++i) {
    const auto [index, uses_control] = measured_[i];
    recording_.columns[index].values.back() = row.readings[i];
    // A reading was taken under the last row's control, and would be fitted to this one's.
    recording_.columns[index].derived = uses_control;
  }
}

void Recorder::EndEpisode(std::string_view outcome) {
  const recording::Trial trial{outcomes_.values.size(), recording_.times.size()};
  if (trial.rows() == 0) return;
  recording_.trials.push_back(trial);
  outcomes_.values.resize(trial.end, WordIndex(outcome, outcomes_));
}

recording::Imported Recorder::Finish(const std::string& name, const std::string& origin) && {
  recording::Imported finished{.recording = std::move(recording_)};
  finished.recording.name = name;
  finished.recording.columns.push_back(std::move(outcomes_));
  recording::Summary& summary = finished.summary;
  summary.files.push_back({.name = name, .format = origin, .rows = finished.recording.times.size()});
  summary.Measure(finished.recording);
  for (recording::ColumnSummary& column : summary.columns) {
    column.source = column.name;
    column.rate = summary.rate;
  }
  return finished;
}

}  // namespace understudy::simulation

#include "identification/observations.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/scope.h"
#include "symbolic/traverse.h"

namespace understudy::identification {
namespace {

using recording::kMissing;
using recording::Origin;
using recording::PlantTrial;

// The signals that hold `signal`, and its column there.
std::pair<const recording::Signals&, int> Locate(const PlantTrial& trial, int signal) {
  const int states = static_cast<int>(trial.states.origins.size());
  return {signal < states ? trial.states : trial.outputs, signal < states ? signal : signal - states};
}

bool IsMeasured(const PlantTrial& trial, int signal) {
  const auto [signals, column] = Locate(trial, signal);
  return signals.origins[column] == Origin::kMeasured;
}

std::vector<Channel> FindChannels(const model::Plant& plant, std::span<const PlantTrial> trials) {
  std::vector<Channel> channels;
  int signal = 0;
  const auto consider = [&](const std::string& name, const std::string& unit) {
    if (std::ranges::any_of(trials, [&](const PlantTrial& trial) { return IsMeasured(trial, signal); })) {
      channels.push_back({name, unit, signal});
    }
    ++signal;
  };
  for (const model::Signal& state : plant.states) consider(state.name, state.unit);
  for (const model::Formula& output : plant.outputs) consider(output.name, "");
  return channels;
}

// Repeats the last number over each gap, and the first over a gap before it. `fallback` serves if there is none.
void HoldOverGaps(Matrix& values, int column, double fallback) {
  auto samples = values.col(column);
  const auto first = std::find_if(samples.begin(), samples.end(), [](double value) { return !std::isnan(value); });
  double last = first == samples.end() ? fallback : *first;
  for (double& value : samples) value = last = std::isnan(value) ? last : value;
}

// Where each control is needed: by the dynamics at all, and by which channels.
struct ControlUse {
  bool drives = false;
  std::vector<bool> channels;
};

std::vector<ControlUse> FindControlUses(const model::Plant& plant, std::span<const Channel> channels) {
  symbolic::Exprs rates;
  symbolic::Exprs observed;
  for (const model::Formula& rate : plant.dynamics) rates.push_back(rate.value);
  for (const Channel& channel : channels) {
    const int output = channel.signal - static_cast<int>(plant.states.size());
    observed.push_back(output < 0 ? 0 : plant.outputs[output].value);
  }
  std::vector<ControlUse> uses;
  for (const model::Signal& control : plant.controls) {
    const std::vector<bool> driven = symbolic::DependsOn(rates, {&control.symbol, 1});
    uses.push_back({std::ranges::count(driven, true) > 0, symbolic::DependsOn(observed, {&control.symbol, 1})});
  }
  return uses;
}

absl::StatusOr<Record> ToRecord(const model::Plant& plant, const PlantTrial& trial, std::span<const Channel> channels,
                                std::span<const ControlUse> uses) {
  Record record{trial.name, trial.times, trial.controls.values,
                Matrix::Constant(trial.times.size(), std::ssize(channels), kMissing), trial.states.values};
  for (int c = 0; c < channels.size(); ++c) {
    const auto [signals, column] = Locate(trial, channels[c].signal);
    if (IsMeasured(trial, channels[c].signal)) record.measured.col(c) = signals.values.col(column);
  }
  for (int j = 0; j < uses.size(); ++j) {
    for (int k = 0; k < record.rows(); ++k) {
      if (!std::isnan(record.controls(k, j))) continue;
      if (uses[j].drives && k + 1 < record.rows()) {
        const std::string when = trial.controls.has(j) ? fmt::format(" at t = {:g} s", record.times[k]) : "";
        return BadInput({trial.name}, fmt::format("the control '{}' is not recorded{}, and the plant cannot be "
                                                  "simulated without it",
                                                  plant.controls[j].name, when));
      }
      for (int c = 0; c < channels.size(); ++c) {
        if (uses[j].channels[c]) record.measured(k, c) = kMissing;
      }
    }
    HoldOverGaps(record.controls, j, 0);
  }
  for (int i = 0; i < plant.states.size(); ++i) {
    const model::Signal& state = plant.states[i];
    HoldOverGaps(record.states, i, state.starts_as < 0 ? state.initial.value() : record.states(0, state.starts_as));
  }
  return record;
}

double Spread(std::span<const Record> records, int channel) {
  double count = 0;
  double mean = 0;
  double squares = 0;
  for (const Record& record : records) {
    for (const double value : record.measured.col(channel)) {
      if (std::isnan(value)) continue;
      const double distance = value - mean;
      mean += distance / ++count;
      squares += distance * (value - mean);
    }
  }
  constexpr double kRounding = 1e-12;
  const double spread = std::sqrt(squares / count);
  return spread > kRounding * (1 + std::abs(mean)) ? spread : 1;
}

double MedianInterval(std::span<const Record> records) {
  std::vector<double> intervals;
  for (const Record& record : records) {
    for (int k = 1; k < record.rows(); ++k) intervals.push_back(record.times[k] - record.times[k - 1]);
  }
  const auto middle = intervals.begin() + (std::ssize(intervals) / 2);
  std::ranges::nth_element(intervals, middle);
  return *middle;
}

}  // namespace

Record Record::Part(int begin, int end) const {
  const int count = end - begin;
  return {fmt::format("{}, from {:g} s", name, times[begin]), times.segment(begin, count),
          controls.middleRows(begin, count), measured.middleRows(begin, count), states.middleRows(begin, count)};
}

Vector Observations::Spreads() const {
  Vector spreads(channels.size());
  for (int c = 0; c < spreads.size(); ++c) spreads[c] = channels[c].spread;
  return spreads;
}

Vector Observations::Counts() const {
  Vector counts = Vector::Zero(std::ssize(channels));
  for (const Record& record : records)
    counts += (!record.measured.array().isNaN()).matrix().cast<double>().colwise().sum();
  return counts;
}

int Observations::Rows() const {
  int rows = 0;
  for (const Record& record : records) rows += record.rows();
  return rows;
}

int Observations::Longest() const { return std::ranges::max_element(records, {}, &Record::rows)->rows(); }

absl::StatusOr<Observations> Observe(const model::Plant& plant, std::span<const PlantTrial> trials) {
  Observations observations{.channels = FindChannels(plant, trials)};
  const std::vector<ControlUse> uses = FindControlUses(plant, observations.channels);
  for (const PlantTrial& trial : trials) {
    if (trial.times.size() < 2) continue;
    absl::StatusOr<Record> record = ToRecord(plant, trial, observations.channels, uses);
    if (!record.ok()) return record.status();
    if (record->measured.array().isNaN().all()) continue;
    observations.records.push_back(*std::move(record));
    observations.hidden_states |= std::ranges::count(trial.states.origins, Origin::kAbsent) > 0;
  }
  if (observations.records.empty()) {
    return BadInput({}, fmt::format("no trial has two rows with a state or an output of '{}'; its states are {}",
                                    plant.name, fmt::join(model::NamesOf(plant.states), ", ")));
  }
  for (int c = 0; c < observations.channels.size(); ++c) {
    observations.channels[c].spread = Spread(observations.records, c);
  }
  observations.interval = MedianInterval(observations.records);
  return observations;
}

}  // namespace understudy::identification

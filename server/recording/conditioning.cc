#include "recording/conditioning.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "model/signals.h"
#include "recording/signal.h"
#include "recording/units.h"

namespace understudy::recording {
namespace {

// A trial's values without the missing ones at its end: its last row's, or all of them.
std::span<double> Present(Column& column, const Trial& trial) {
  std::span<double> values = Rows(column.values, trial);
  while (!values.empty() && std::isnan(values.back())) values = values.first(values.size() - 1);
  return values;
}

// `filter.cutoff` is in Hz here. On a clock that strays from an even one by a tenth of a step, the signal is carried
// to the even one and back.
absl::Status Filter(Butterworth filter, const Recording& recording, Column& column) {
  const double hertz = filter.cutoff;
  for (const Trial& trial : recording.trials) {
    const std::span<double> values = Present(column, trial);
    if (values.size() < 2) continue;
    const std::span<const double> times = Rows(recording.times, trial).first(values.size());
    const double step = (times.back() - times.front()) / static_cast<double>(times.size() - 1);
    filter.cutoff = hertz * step;
    if (filter.cutoff >= 0.5 - 1e-9) {
      return BadInput({.file = recording.name, .key = column.name},
                      fmt::format("a cutoff of {} Hz is not below half its rate of {:.6g} Hz", hertz, 1 / step));
    }
    const auto even_time = [&](size_t i) { return times.front() + step * static_cast<double>(i); };
    size_t on_time = 0;
    while (on_time < times.size() && std::abs(times[on_time] - even_time(on_time)) < step / 10) ++on_time;
    if (on_time == times.size()) {
      FilterZeroPhase(filter, values);
      continue;
    }
    std::vector<double> even_times(times.size());
    std::vector<double> even_values(times.size());
    for (size_t i = 0; i < times.size(); ++i) even_times[i] = even_time(i);
    Interpolate(times, values, /*hold=*/false, even_times, even_values);
    FilterZeroPhase(filter, even_values);
    Interpolate(even_times, even_values, /*hold=*/false, times, values);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status LowPass(const ImportOptions& options, const Recording& recording, Column& column, Summary& summary) {
  summary.Step(column.name, fmt::format("low-pass {} Hz", options.lowpass));
  return Filter({.order = options.filter_order, .cutoff = options.lowpass}, recording, column);
}

absl::Status TakeEnvelope(const ImportOptions& options, const Recording& recording, Column& column, Summary& summary) {
  for (const Trial& trial : recording.trials) {
    const std::span<double> values = Present(column, trial);
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
    for (double& value : values) value -= mean;
  }
  Butterworth filter{Butterworth::Pass::kHigh, options.filter_order, options.emg_highpass, Butterworth::Ends::kEven};
  if (filter.cutoff > 0) {
    if (absl::Status filtered = Filter(filter, recording, column); !filtered.ok()) return filtered;
    summary.Step(column.name, fmt::format("high-pass {} Hz", filter.cutoff));
  }
  for (double& value : column.values) value = std::abs(value);
  filter.pass = Butterworth::Pass::kLow;
  filter.cutoff = options.emg_envelope;
  if (absl::Status filtered = Filter(filter, recording, column); !filtered.ok()) return filtered;
  for (double& value : column.values) value = std::max(value, 0.0);
  summary.Step(column.name, fmt::format("rectified, envelope {} Hz", filter.cutoff));
  return absl::OkStatus();
}

absl::Status Normalize(double reference, const Recording& recording, Column& column, Summary& summary) {
  const auto [low, high] = Range(column.values);
  const double divisor = reference > 0 ? reference : std::max(-low, high);
  if (!(divisor > 0)) {
    return BadInput({.file = recording.name, .key = column.name},
                    "it is zero throughout, so it has no peak to divide by");
  }
  for (double& value : column.values) value /= divisor;
  summary.Step(column.name, fmt::format("divided by {}{:.6g}{}{}", reference > 0 ? "" : "its peak of ", divisor,
                                        column.unit.empty() ? "" : " ", column.unit));
  column.unit.clear();
  return absl::OkStatus();
}

void Unwrap(const Recording& recording, Column& column, Summary& summary) {
  const double turn =
      column.unit == kDegreesIfAngle ? 360 : model::kTurn * ConversionFactor("rad", column.unit).value_or(1);
  for (const Trial& trial : recording.trials) {
    double previous = kMissing;
    for (double& value : Rows(column.values, trial)) {
      if (std::isnan(value)) continue;
      if (!std::isnan(previous)) value -= turn * std::round((value - previous) / turn);
      previous = value;
    }
  }
  summary.Step(column.name, "unwrapped");
}

absl::Status CheckUnwrapped(const Series& series, const Column& column) {
  if (ParseUnit(column.unit) != ParseUnit("rad")) return absl::OkStatus();
  const std::vector<double>& values = column.values;
  for (const Trial& trial : series.recording.trials) {
    for (size_t row = trial.begin + 2; row < trial.end; ++row) {
      // Against the step before, so that a fast but steady spin is not taken for one.
      const double step = values[row] - values[row - 1];
      const double surprise = std::abs(step - (values[row - 1] - values[row - 2]));
      if (!(std::abs(surprise - model::kTurn) < model::kTurn / 10 && std::abs(step) > model::kTurn / 2)) continue;
      return BadInput(
          series.places.At(row, column.name),
          fmt::format("the angle jumps by a turn, from {:.6g} to {:.6g} rad; if its sensor wraps, give --unwrap {}",
                      values[row - 1], values[row], column.name));
    }
  }
  return absl::OkStatus();
}

}  // namespace understudy::recording

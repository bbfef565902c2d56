#include "recording/events.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "base/error.h"
#include "recording/names.h"
#include "recording/signal.h"
#include "recording/units.h"

namespace understudy::recording {
namespace {

using enum Event::Kind;

std::vector<double> FindInTrial(std::span<const double> times, std::span<const double> values, Event::Kind kind,
                                double level) {
  std::vector<double> found;
  if (kind == kPeak || kind == kTrough) {
    const auto [low, high] = Range(values);
    if (low < high) found.push_back(times[std::ranges::find(values, kind == kPeak ? high : low) - values.begin()]);
    return found;
  }
  for (size_t i = kind == kTrigger ? 0 : 1; i < values.size(); ++i) {
    if (kind == kTrigger) {
      if (values[i] > level && (i == 0 || !(values[i - 1] > level))) found.push_back(times[i]);
    } else if (kind == kRise ? values[i - 1] < level && values[i] >= level
                             : values[i - 1] > level && values[i] <= level) {
      found.push_back(std::lerp(times[i - 1], times[i], (level - values[i - 1]) / (values[i] - values[i - 1])));
    }
  }
  return found;
}

}  // namespace

absl::StatusOr<Event> ParseEvent(const std::string& option, const std::string& text) {
  Event event{.text = text, .column = std::string(Trim(text))};
  const std::string_view whole = Trim(text);
  if (const size_t sign = whole.find_last_of("<>"); sign != std::string_view::npos) {
    event.kind = whole[sign] == '>' ? kRise : kFall;
    event.column = Trim(whole.substr(0, sign));
    const std::string_view level = Trim(whole.substr(sign + (whole.substr(sign + 1).starts_with('=') ? 2 : 1)));
    const auto [end, error] = std::from_chars(level.begin(), level.end(), event.level);
    event.unit = Trim({end, level.end()});
    if (error != std::errc() || !std::isfinite(event.level) || (!event.unit.empty() && !ParseUnit(event.unit))) {
      return BadInput({.key = option}, fmt::format("'{}' is not a level such as 0.6 or 34deg", level));
    }
  } else if ((whole.starts_with("max(") || whole.starts_with("min(")) && whole.ends_with(')')) {
    event.kind = whole.starts_with("max") ? kPeak : kTrough;
    event.column = Trim(whole.substr(4, whole.size() - 5));
  }
  return event;
}

absl::StatusOr<std::vector<std::vector<double>>> FindEvents(const Recording& recording, const Event& event) {
  const Column& column = *recording.Find(event.column);
  double level = event.level;
  if (!event.unit.empty()) {
    const std::optional<double> factor =
        ConversionFactor(event.unit, column.unit == kDegreesIfAngle ? "deg" : column.unit);
    if (!factor) {
      return BadInput({.file = recording.name, .key = event.text},
                      fmt::format("{} cannot be compared with a column in '{}'", event.unit, column.unit));
    }
    level *= *factor;
  }
  if (event.kind == kTrigger) {
    // Any word marks an event, and so does a mark that is the same wherever its cell is filled.
    const auto [low, high] = Range(column.values);
    level = !column.words.empty() ? -1 : low < high ? (low + high) / 2 : 0;
  }
  std::vector<std::vector<double>> events;
  for (const Trial& trial : recording.trials) {
    events.push_back(FindInTrial(Rows(recording.times, trial), Rows(column.values, trial), event.kind, level));
  }
  return events;
}

}  // namespace understudy::recording

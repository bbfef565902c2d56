#include "recording/summary.h"

#include <algorithm>
#include <cmath>

#include "recording/limits.h"
#include "recording/signal.h"

namespace understudy::recording {
namespace {

constexpr size_t kMostNotes = 50;

void AddOnce(std::vector<std::string>& list, const std::string& item, size_t most) {
  if (list.size() < most && std::ranges::find(list, item) == list.end()) list.push_back(item);
}

}  // namespace

ColumnSummary& Summary::Of(const std::string& column) {
  const auto found = std::ranges::find(columns, column, &ColumnSummary::name);
  return found != columns.end() ? *found : columns.emplace_back(ColumnSummary{.name = column});
}

void Summary::Step(const std::string& column, const std::string& step) { AddOnce(Of(column).steps, step, kMostNotes); }

void Summary::Ignore(const std::string& column) { AddOnce(ignored, column, kMostColumns); }

void Summary::Note(const std::string& note) { AddOnce(notes, note, kMostNotes); }

void Summary::Measure(const Recording& recording) {
  std::vector<ColumnSummary> measured;
  for (const Column& column : recording.columns) {
    ColumnSummary& entry = measured.emplace_back(Of(column.name));
    entry.unit = column.unit;
    entry.derived = column.derived;
    if (column.words.empty()) std::tie(entry.min, entry.max) = Range(column.values);
  }
  columns = std::move(measured);
  trials = recording.trials.size();
  rows = recording.times.size();
  rate = RateOf(recording);
  shortest = INFINITY;
  for (const Trial& trial : recording.trials) {
    const double duration = recording.times[trial.end - 1] - recording.times[trial.begin];
    shortest = std::min(shortest, duration);
    longest = std::max(longest, duration);
  }
}

}  // namespace understudy::recording

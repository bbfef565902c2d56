#include "recording/clocks.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "recording/limits.h"
#include "recording/lookup.h"
#include "recording/names.h"
#include "recording/units.h"

namespace understudy::recording {
namespace {

constexpr double kLatestSecond = 1e11;  // Unix time passed this in milliseconds in 1973.

TableColumn* WithRole(Table& table, Role role) {
  const auto found = std::ranges::find(table.columns, role, &TableColumn::role);
  return found == table.columns.end() ? nullptr : &*found;
}

absl::Status MarkNamed(const std::string& name, Role role, Table& table) {
  if (name.empty()) return absl::OkStatus();
  const absl::StatusOr<std::optional<size_t>> found = ColumnLookup(table).Find(name);
  if (!found.ok() || !*found) return found.status();
  if (TableColumn* other = WithRole(table, role)) other->role = Role::kSignal;
  table.columns[**found].role = role;
  return absl::OkStatus();
}

void MarkByRank(Table& table) {
  const auto rank = [](const TableColumn& column) {
    const bool repeated = !column.other_names.empty() && column.name.find(column.other_names[0]) != std::string::npos;
    return column.role != Role::kSignal
               ? 0
               : std::max(TimeRank(column.name), repeated ? TimeRank(column.other_names[0]) : 0);
  };
  int best = 0;
  for (const TableColumn& column : table.columns) best = std::max(best, rank(column));
  for (TableColumn& column : table.columns) {
    if (best > 0 && rank(column) == best) column.role = Role::kTime;
  }
}

absl::StatusOr<std::vector<Trial>> FindTrials(Table& table, Summary& summary) {
  TableColumn* column = WithRole(table, Role::kTrial);
  if (column == nullptr) return table.trials.empty() ? std::vector{Trial{0, table.rows}} : table.trials;
  if (!column->problem.ok()) return column->problem;
  std::vector<double> labels = std::move(column->values);
  labels.resize(table.rows, kMissing);
  std::vector<Trial> trials;
  absl::flat_hash_set<double> seen;
  for (size_t row = 0; row < table.rows; ++row) {
    const auto refuse = [&](std::string_view cause) { return BadInput(table.places.At(row, column->name), cause); };
    if (row == 0 || labels[row] != labels[row - 1]) {
      if (std::isnan(labels[row])) return refuse("this row names no trial");
      if (!seen.insert(labels[row]).second)
        return refuse("an earlier trial resumes here; sort the rows by trial, then time");
      if (trials.size() == kMostTrials) return refuse(fmt::format("more than the limit of {} trials", kMostTrials));
      if (labels[row] != trials.size() || !column->words.empty()) {
        summary.Note(fmt::format("{}: its trials are numbered from 0, in the file's order", table.places.file()));
      }
      trials.push_back({row, row});
    }
    ++trials.back().end;
  }
  return trials;
}

absl::StatusOr<std::vector<double>> Seconds(TableColumn& clock, const Table& table, bool strict, Summary& summary) {
  if (!clock.problem.ok()) return clock.problem;
  std::vector<double> times = std::move(clock.values);
  const Place place = table.places.At(0, clock.name);
  if (!clock.unit.empty()) {
    const std::optional<double> factor = ConversionFactor(clock.unit, "s");
    const std::string fix = fmt::format("give it with --unit '{}=UNIT'", clock.name);
    if (!factor) return BadInput(place, fmt::format("'{}' is not a unit of time; {}", clock.unit, fix));
    Convert(*factor, times);
    if (*factor != 1) summary.Note(fmt::format("{}: time converted from {} to s", place.file, clock.unit));
  } else if (clock.name != "t" && times.size() > 2) {
    const bool whole = std::ranges::all_of(times, [](double time) { return time == std::floor(time); });
    if (times.front() > kLatestSecond || (whole && strict)) {
      return BadInput(place, fmt::format("times such as {} and {} have no unit and may not be seconds; give it, as in "
                                         "--unit '{}=ms'",
                                         times[1], times[2], clock.name));
    }
    summary.Note(fmt::format("{}: time has no unit and is taken as seconds", place.file));
  }
  return times;
}

// Each trial starts at zero. A frame counter shows where rows are missing.
absl::StatusOr<std::vector<double>> TimesFromRate(Table& table, std::span<const Trial> trials, double rate) {
  if (rate == 0) {
    std::vector<std::string> names;
    for (const TableColumn& column : table.columns) names.push_back(column.name);
    return BadInput({.file = table.places.file()},
                    fmt::format("no column holds the time of '{}'; name one with --time, or give --rate in Hz{}",
                                WithRole(table, Role::kSignal)->name, Suggestion("time", names)));
  }
  TableColumn* counter = WithRole(table, Role::kCounter);
  if (counter != nullptr) counter->values.resize(table.rows, kMissing);
  std::vector<double> times(table.rows);
  for (const Trial& trial : trials) {
    for (size_t row = trial.begin; row < trial.end; ++row) {
      times[row] = (counter ? counter->values[row] - counter->values[trial.begin] : row - trial.begin) / rate;
    }
  }
  return times;
}

// Every trial's times must rise; with `split`, a new trial starts where they do not.
absl::Status CheckOrder(const std::string& clock, bool split, Series& series) {
  const std::vector<double>& times = series.recording.times;
  std::vector<Trial> trials;
  for (const Trial& trial : series.recording.trials) {
    for (size_t row = trial.begin; row < std::min(trial.end, times.size()); ++row) {
      const auto refuse = [&](std::string_view cause) { return BadInput(series.places.At(row, clock), cause); };
      if (!std::isfinite(times[row])) return refuse("this row has no time");
      const bool rises = row == trial.begin || times[row] > times[row - 1];
      if (!rises && times[row] == times[row - 1]) {
        return refuse(fmt::format("time stands still at {} s: the row is repeated, or times are rounded too coarsely",
                                  times[row]));
      }
      if (!rises && !split) {
        return refuse(
            fmt::format("time runs backwards, from {} s to {} s; if a new trial starts here, add a column "
                        "'trial' or give --split-at-gaps",
                        times[row - 1], times[row]));
      }
      if (row == trial.begin || !rises) trials.push_back({row, row});
      ++trials.back().end;
    }
  }
  series.recording.trials = std::move(trials);
  return absl::OkStatus();
}

}  // namespace

absl::Status MarkClocks(const ImportOptions& options, Table& table) {
  if (absl::Status marked = MarkNamed(options.time, Role::kTime, table); !marked.ok()) return marked;
  if (absl::Status marked = MarkNamed(options.trial, Role::kTrial, table); !marked.ok()) return marked;
  if (WithRole(table, Role::kTime) == nullptr) MarkByRank(table);
  for (TableColumn& column : table.columns) {
    if (column.role != Role::kSignal) continue;
    const bool counts = column.problem.ok() && column.values.size() > 1 && column.values[1] == column.values[0] + 1;
    if (IsTrialName(column.name) && !WithRole(table, Role::kTrial)) {
      column.role = Role::kTrial;
    } else if (IsCounterName(column.name) && counts && !WithRole(table, Role::kTime) &&
               !WithRole(table, Role::kCounter)) {
      column.role = Role::kCounter;
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Series>> SplitByClock(Table table, const ImportOptions& options, bool strict,
                                                 Summary& summary) {
  std::vector<Series> all;
  if (WithRole(table, Role::kSignal) == nullptr) return all;
  const absl::StatusOr<std::vector<Trial>> trials = FindTrials(table, summary);
  if (!trials.ok()) return trials.status();
  const std::string& file = table.places.file();
  const bool many_clocks = std::ranges::count(table.columns, Role::kTime, &TableColumn::role) > 1;

  TableColumn* clock = WithRole(table, Role::kTime);
  std::optional<size_t> current;  // The series of `clock`, once a signal has needed it.
  for (TableColumn& column : table.columns) {
    if (column.role == Role::kTime && &column != clock) {
      clock = &column;
      current.reset();
    }
    if (column.role != Role::kSignal) continue;
    if (!current) {
      absl::StatusOr<std::vector<double>> times =
          clock ? Seconds(*clock, table, strict, summary)
                : TimesFromRate(table, *trials, options.rate > 0 ? options.rate : table.rate);
      if (!times.ok()) return times.status();
      if (!many_clocks) times->resize(table.rows, kMissing);
      if (const auto shift = options.shifts.find(file); shift != options.shifts.end()) {
        for (double& time : *times) time += shift->second;
      }
      current =
          std::ranges::find_if(all, [&](const Series& other) { return other.recording.times == *times; }) - all.begin();
      if (*current == all.size()) {
        all.push_back({{.name = file, .trials = *trials, .times = *std::move(times)}, table.places});
        const absl::Status order = CheckOrder(clock ? clock->name : "t", options.split_at_gaps, all.back());
        if (!order.ok()) return order;
      }
    }
    Recording& recording = all[*current].recording;
    const size_t rows = recording.times.size();
    if (column.values.size() > rows) return BadInput(table.places.At(rows, clock->name), "this row has no time");
    column.values.resize(rows, kMissing);
    recording.columns.push_back(std::move(column));
  }
  return all;
}

}  // namespace understudy::recording

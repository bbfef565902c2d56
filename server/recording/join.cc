#include "recording/join.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "recording/limits.h"
#include "recording/resample.h"
#include "recording/signal.h"
#include "recording/units.h"

namespace understudy::recording {
namespace {

size_t CountShared(const Recording& a, const Recording& b) {
  return std::ranges::count_if(a.columns, [&](const Column& column) { return b.Find(column.name) != nullptr; });
}

// Makes `column` use the unit and the words of `like`.
absl::Status Conform(const std::string& file, Column& like, Column& column) {
  const auto refuse = [&](std::string_view cause) { return BadInput({.file = file, .key = column.name}, cause); };
  const auto is_blank = [](const Column& each) { return std::isnan(Range(each.values).first); };
  if (like.words.empty() != column.words.empty() && !is_blank(like) && !is_blank(column)) {
    return refuse("the column holds words in one file and numbers in another");
  }
  std::vector<double> indices;
  for (const std::string& word : column.words) {
    indices.push_back(std::ranges::find(like.words, word) - like.words.begin());
    if (indices.back() == like.words.size()) like.words.push_back(word);
  }
  for (double& value : column.values) {
    if (!indices.empty() && !std::isnan(value)) value = indices[static_cast<size_t>(value)];
  }
  if (like.unit.empty() || column.unit.empty()) return absl::OkStatus();
  const std::optional<double> factor = ConversionFactor(column.unit, like.unit);
  if (!factor)
    return refuse(fmt::format("the column is in {} here, but in {} in an earlier file", column.unit, like.unit));
  Convert(*factor, column.values);
  return absl::OkStatus();
}

absl::Status Append(Recording part, Recording& whole) {
  const size_t start = whole.times.size();
  for (const Trial& trial : part.trials) whole.trials.push_back({start + trial.begin, start + trial.end});
  whole.times.insert(whole.times.end(), part.times.begin(), part.times.end());
  for (Column& column : part.columns) {
    auto into = std::ranges::find(whole.columns, column.name, &Column::name);
    if (into == whole.columns.end()) {
      into = whole.columns.insert(into, {column.name, column.unit, std::vector(start, kMissing)});
    }
    if (absl::Status conformed = Conform(part.name, *into, column); !conformed.ok()) return conformed;
    into->values.insert(into->values.end(), column.values.begin(), column.values.end());
    into->derived |= column.derived;
    column.values = std::vector<double>();
  }
  for (Column& column : whole.columns) column.values.resize(whole.times.size(), kMissing);
  return CheckSize(whole.times.size(), whole.columns.size());
}

// The base's instants within the time that the trial of this number covers in every part.
absl::StatusOr<std::vector<double>> SharedTimes(std::span<const Recording> parts, const Recording& base,
                                                size_t number) {
  const auto times_of = [&](const Recording& part) { return Rows(part.times, part.trials[number]); };
  const Recording& latest =
      *std::ranges::max_element(parts, {}, [&](const auto& part) { return times_of(part).front(); });
  const Recording& earliest =
      *std::ranges::min_element(parts, {}, [&](const auto& part) { return times_of(part).back(); });
  const double rounding = 1e-6 * TypicalStep(times_of(base));
  const auto first = std::ranges::lower_bound(times_of(base), times_of(latest).front() - rounding);
  const auto last = std::ranges::upper_bound(times_of(base), times_of(earliest).back() + rounding);
  if (last - first >= 2) return std::vector(first, last);
  return BadInput({.file = latest.name},
                  fmt::format("'{}' starts at {} s in trial {}, but '{}' in {} ends at {} s, so they cannot be joined; "
                              "move a clock with --shift FILE=SECONDS",
                              latest.columns.front().name, times_of(latest).front(), number,
                              earliest.columns.front().name, earliest.name, times_of(earliest).back()));
}

}  // namespace

absl::StatusOr<std::vector<Recording>> AppendAlike(std::vector<Recording> parts) {
  std::vector<Recording> wholes;
  for (Recording& part : parts) {
    const auto overlaps = [&](const Recording& whole) { return CountShared(part, whole) > 0; };
    const auto whole = std::ranges::find_if(wholes, overlaps);
    if (whole == wholes.end()) {
      wholes.push_back(std::move(part));
      continue;
    }
    if (CountShared(part, *whole) < std::min(part.columns.size(), whole->columns.size()) ||
        std::ranges::count_if(wholes, overlaps) > 1) {
      const Column& shared =
          *std::ranges::find_if(part.columns, [&](const Column& column) { return whole->Find(column.name); });
      return BadInput({.file = part.name, .key = shared.name},
                      fmt::format("{} has this column too, but not all the others, so the two are neither more trials "
                                  "nor more signals; leave the odd columns out with --ignore",
                                  whole->name));
    }
    if (absl::Status appended = Append(std::move(part), *whole); !appended.ok()) return appended;
  }
  return wholes;
}

absl::StatusOr<Recording> JoinByTime(std::vector<Recording> parts, const Observer& observer, Summary& summary) {
  if (parts.size() == 1) return std::move(parts.front());
  const Recording* base = &parts.front();
  size_t columns = 0;
  for (const Recording& part : parts) {
    if (part.trials.size() != base->trials.size()) {
      return BadInput(
          {.file = part.name},
          fmt::format("'{}' has {} trials but '{}' in {} has {}, so they cannot be joined", part.columns.front().name,
                      part.trials.size(), base->columns.front().name, base->name, base->trials.size()));
    }
    if (RateOf(part) > 1.001 * RateOf(*base)) base = &part;
    columns += part.columns.size();
  }
  std::vector<Sampling> samplings;
  size_t rows = 0;
  for (size_t number = 0; number < base->trials.size(); ++number) {
    absl::StatusOr<std::vector<double>> times = SharedTimes(parts, *base, number);
    if (!times.ok()) return times.status();
    rows += times->size();
    samplings.push_back({.times = *std::move(times)});
  }
  if (absl::Status size = CheckSize(rows, columns); !size.ok()) return size;
  summary.Note(
      fmt::format("{} clocks were joined on the one of '{}', for the time that all cover: {:.6g} s to {:.6g} s{}",
                  parts.size(), base->columns.front().name, samplings[0].times.front(), samplings[0].times.back(),
                  samplings.size() > 1 ? " in trial 0" : ""));

  Recording joined;
  for (Recording& part : parts) {
    for (size_t number = 0; number < samplings.size(); ++number) samplings[number].source = part.trials[number];
    joined.times = std::vector<double>();
    if (absl::Status resampled = Resample(samplings, observer, part); !resampled.ok()) return resampled;
    for (Column& column : part.columns) {
      if (&part != base) summary.Step(column.name, "interpolated");
      joined.columns.push_back(std::move(column));
    }
    joined.times = std::move(part.times);
    joined.trials = part.trials;
  }
  return joined;
}

}  // namespace understudy::recording

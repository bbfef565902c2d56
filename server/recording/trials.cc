#include "recording/trials.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "recording/limits.h"
#include "recording/resample.h"
#include "recording/signal.h"

namespace understudy::recording {
namespace {

constexpr double kDefaultTolerance = 0.05;

// A moment in a trial that becomes a new trial.
struct Anchor {
  size_t trial = 0;
  double time = 0;
};

absl::StatusOr<std::vector<Anchor>> FindAnchors(const Framing& framing, const Recording& recording) {
  std::vector<int> numbers = framing.trials;
  if (numbers.empty()) {
    numbers.resize(recording.trials.size());
    std::iota(numbers.begin(), numbers.end(), 0);
  }
  absl::StatusOr<std::vector<std::vector<double>>> events;
  if (framing.event) {
    events = FindEvents(recording, *framing.event);
    if (!events.ok()) return events.status();
  }
  std::vector<Anchor> anchors;
  for (const size_t number : numbers) {
    if (number >= recording.trials.size()) {
      return BadInput({.file = recording.name, .key = "--trials"},
                      fmt::format("there is no trial {}; they run from 0 to {}", static_cast<int>(number),
                                  recording.trials.size() - 1));
    }
    if (!framing.event) {
      anchors.push_back({number, 0});
      continue;
    }
    const std::vector<double>& times = (*events)[number];
    if (times.empty()) {
      const auto [low, high] = Range(Rows(recording.Find(framing.event->column)->values, recording.trials[number]));
      return BadInput({.file = recording.name, .key = framing.event->text},
                      fmt::format("this never happens in trial {}, where {} runs from {:.6g} to {:.6g}; leave that "
                                  "trial out with --trials",
                                  number, framing.event->column, low, high));
    }
    anchors.push_back({number, times.front()});
    // A bounce within the window of the last event belongs to that one.
    for (const double time : times) {
      if (framing.every_event && time >= anchors.back().time + framing.window->to - framing.window->from) {
        anchors.push_back({number, time});
      }
    }
  }
  return anchors;
}

// What the trial covers, from the anchor.
Window Extent(const Recording& recording, const Anchor& anchor) {
  const Trial& trial = recording.trials[anchor.trial];
  return {recording.times[trial.begin] - anchor.time, recording.times[trial.end - 1] - anchor.time};
}

// Starts a whole number of steps before the event, so that the event falls on a sample.
Window SharedWindow(const Recording& recording, std::span<const Anchor> anchors, double rate) {
  Window shared{-INFINITY, INFINITY};
  for (const Anchor& anchor : anchors) {
    const Window extent = Extent(recording, anchor);
    shared = {std::max(shared.from, extent.from), std::min(shared.to, extent.to)};
  }
  return {std::ceil(shared.from * rate - 1e-6) / rate, shared.to};
}

// A rate as its owner would state it: 500 Hz, not the 499.9999999999995 of a difference of times.
double Rounded(double rate) { return std::abs(rate - std::round(rate)) < 1e-6 * rate ? std::round(rate) : rate; }

struct StartGroup {
  std::vector<size_t> trials;
  std::vector<double> start;  // The mean so far.
};

absl::StatusOr<std::vector<StartGroup>> GroupByStart(const std::map<std::string, double>& tolerances,
                                                     const Recording& recording) {
  std::vector<std::pair<const Column*, double>> keys;
  for (const auto& [name, tolerance] : tolerances) {
    const Column* column = recording.Find(name);
    const auto [low, high] = Range(column->values);
    keys.emplace_back(column, !column->words.empty() ? 0
                              : tolerance > 0        ? tolerance
                                                     : kDefaultTolerance * (high - low));
  }
  std::vector<StartGroup> groups;
  for (size_t number = 0; number < recording.trials.size(); ++number) {
    std::vector<double> start;
    for (const auto& [column, tolerance] : keys) {
      start.push_back(column->values[recording.trials[number].begin]);
      if (!std::isnan(start.back())) continue;
      return BadInput({.file = recording.name, .key = column->name},
                      fmt::format("trial {} starts without a value", number));
    }
    auto group = std::ranges::find_if(groups, [&](const StartGroup& other) {
      for (size_t i = 0; i < keys.size(); ++i) {
        if (std::abs(start[i] - other.start[i]) > keys[i].second) return false;
      }
      return true;
    });
    if (group == groups.end()) group = groups.insert(group, {.start = start});
    group->trials.push_back(number);
    for (size_t i = 0; i < keys.size(); ++i) group->start[i] += (start[i] - group->start[i]) / group->trials.size();
  }
  return groups;
}

bool SampledAlike(std::span<const double> a, std::span<const double> b) {
  const double tolerance = TypicalStep(a) / 4;
  return std::ranges::equal(a, b, [&](double x, double y) { return std::abs((x - a[0]) - (y - b[0])) <= tolerance; });
}

}  // namespace

absl::Status Frame(const Framing& framing, const Observer& observer, Recording& recording, Summary& summary) {
  const bool windowed = framing.event || framing.window;
  if (!windowed && framing.rate == 0 && framing.trials.empty()) return absl::OkStatus();
  const absl::StatusOr<std::vector<Anchor>> anchors = FindAnchors(framing, recording);
  if (!anchors.ok()) return anchors.status();
  const double own_rate = Rounded(RateOf(recording));
  const double rate = framing.rate > 0 ? framing.rate : own_rate;
  if (windowed && own_rate == 0) return BadInput({.file = recording.name}, "no trial has two rows");
  const Window window = framing.window ? *framing.window
                        : windowed     ? SharedWindow(recording, *anchors, rate)
                                       : Window();

  std::vector<Sampling> samplings;
  size_t rows = 0;
  for (const Anchor& anchor : *anchors) {
    const Trial& source = recording.trials[anchor.trial];
    const Window extent = Extent(recording, anchor);
    absl::StatusOr<std::vector<double>> times;
    if (!windowed) {
      const std::span<double> own = Rows(recording.times, source);
      times = framing.rate > 0 ? EvenTimes(extent.from, extent.to - extent.from, rate)
                               : std::vector(own.begin(), own.end());
    } else if (const double rounding = 1e-3 / own_rate;
               window.from >= extent.from - rounding && window.to <= extent.to + rounding) {
      times = EvenTimes(0, window.to - window.from, rate);
    } else {
      const std::string cause =
          fmt::format("trial {} covers only {:.6g} s to {:.6g} s{}", anchor.trial, extent.from, extent.to,
                      framing.event ? fmt::format(" around the event at {:.6g} s", anchor.time) : "");
      if (!framing.every_event) return BadInput({.file = recording.name, .key = "--window"}, cause);
      summary.Note(cause + ", which is left out");
      continue;
    }
    if (!times.ok()) return times.status();
    rows += times->size();
    if (absl::Status size = CheckSize(rows, recording.columns.size()); !size.ok()) return size;
    samplings.push_back({source, *std::move(times), anchor.time + window.from});
  }
  if (samplings.empty()) return BadInput({.file = recording.name, .key = "--window"}, "it fits around no event");
  if (framing.event) {
    summary.Note(fmt::format("{} trials are aligned so that {} happens at {:.6g} s", samplings.size(),
                             framing.event->text, 0 - window.from));
  }
  if (rate != own_rate) summary.Note(fmt::format("resampled from {:.6g} Hz to {:.6g} Hz", own_rate, rate));
  return Resample(samplings, observer, recording);
}

absl::Status AverageByStart(const std::map<std::string, double>& tolerances, Recording& recording, Summary& summary) {
  const absl::StatusOr<std::vector<StartGroup>> groups = GroupByStart(tolerances, recording);
  if (!groups.ok()) return groups.status();
  std::vector<Trial> means;
  std::vector<double> times;
  for (const StartGroup& group : *groups) {
    const std::span<const double> first = Rows(recording.times, recording.trials[group.trials.front()]);
    for (const size_t number : group.trials) {
      if (SampledAlike(first, Rows(recording.times, recording.trials[number]))) continue;
      return BadInput({.file = recording.name, .key = "--average-by"},
                      fmt::format("trials {} and {} start alike but differ in length or rate; give --align or --window",
                                  group.trials.front(), number));
    }
    summary.Note(fmt::format("trial {} is the mean of {}, which start near {:.4g}", means.size(),
                             fmt::join(group.trials, ", "), fmt::join(group.start, ", ")));
    means.push_back({times.size(), times.size() + first.size()});
    for (const double time : first) times.push_back(time - first.front());
  }
  for (Column& column : recording.columns) {
    std::vector<double> values(times.size());
    for (size_t i = 0; i < means.size(); ++i) {
      const std::span<const size_t> members((*groups)[i].trials.data(),
                                            column.words.empty() ? (*groups)[i].trials.size() : 1);
      for (size_t k = 0; k < means[i].rows(); ++k) {
        double sum = 0;
        for (const size_t number : members) sum += column.values[recording.trials[number].begin + k];
        values[means[i].begin + k] = sum / static_cast<double>(members.size());
      }
    }
    column.values = std::move(values);
  }
  recording.times = std::move(times);
  recording.trials = std::move(means);
  return absl::OkStatus();
}

}  // namespace understudy::recording

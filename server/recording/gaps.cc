#include "recording/gaps.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "recording/limits.h"
#include "recording/names.h"
#include "recording/proceed.h"
#include "recording/resample.h"
#include "recording/signal.h"

namespace understudy::recording {
namespace {

constexpr std::string_view kFixes =
    "bridge gaps with --fill-gaps SECONDS, or start a new trial after each with --split-at-gaps";
constexpr double kRounding = 1 + 1e-6;

double LongestStep(std::span<const double> times) {
  const std::vector<double> steps = SortedSteps(times);
  if (steps.empty()) return INFINITY;
  const double usual = steps[(steps.size() - 1) / 2];
  const size_t odd = std::ranges::count_if(steps, [&](double step) { return std::abs(step - usual) > usual / 4; });
  return odd <= std::max<size_t>(2, steps.size() / 10) ? 1.75 * usual : 10 * steps[(steps.size() - 1) * 9 / 10];
}

class GapHandler {
 public:
  GapHandler(const ImportOptions& options, Series& series, Summary& summary)
      : options_(options),
        series_(series),
        times_(series.recording.times),
        summary_(summary),
        dropped_(times_.size()) {}

  // Bridges each run of missing values, or marks its rows to be dropped.
  absl::Status Mend(Column& column, const Trial& trial, bool needs_last) {
    std::vector<double>& values = column.values;
    for (size_t row = trial.begin; row < trial.end; ++row) {
      if (!std::isnan(values[row])) continue;
      const size_t first = row;
      while (row < trial.end && std::isnan(values[row])) ++row;
      const bool leads = first == trial.begin;
      const bool trails = row == trial.end;
      if ((leads && trails) || (trails && first + 1 == row && !needs_last)) continue;
      const double length = times_[trails ? row - 1 : row] - times_[leads ? first : first - 1];
      const bool is_short = length <= options_.fill_gaps * kRounding;
      if (!is_short && !options_.split_at_gaps) {
        return BadInput(
            series_.places.At(first, summary_.Of(column.name).source),
            fmt::format("a value is missing here, a gap of {:.6g} s; {}, or leave the column out with --ignore", length,
                        kFixes));
      }
      if (is_short && !leads && !trails) {
        for (size_t i = first; i < row; ++i) {
          values[i] = std::lerp(values[first - 1], values[row], (times_[i] - times_[first - 1]) / length);
        }
        summary_.Step(column.name, "gaps bridged");
      } else {
        std::fill(dropped_.begin() + first, dropped_.begin() + row, true);
        changed_ = true;
      }
    }
    return absl::OkStatus();
  }

  // Refuses a long step that the options do not deal with.
  absl::Status CheckSteps(const Trial& trial) {
    const double longest = LongestStep(Rows(times_, trial));
    for (size_t row = trial.begin + 1; row < trial.end; ++row) {
      const double step = times_[row] - times_[row - 1];
      if (step <= longest) continue;
      changed_ = true;
      if (step <= options_.fill_gaps * kRounding || options_.split_at_gaps) continue;
      return BadInput(series_.places.At(row, "time"),
                      fmt::format("a gap: time jumps from {} s to {} s where the usual step is {:.6g} s; {}",
                                  times_[row - 1], times_[row], TypicalStep(Rows(times_, trial)), kFixes));
    }
    return absl::OkStatus();
  }

  // Adds the stretches of the trial that are whole, with rows put into its short gaps.
  absl::Status Divide(const Trial& trial, std::vector<Sampling>& pieces) {
    const double longest = LongestStep(Rows(times_, trial));
    const double usual = TypicalStep(Rows(times_, trial));
    for (size_t row = trial.begin; row < trial.end; ++row) {
      if (dropped_[row]) continue;
      const bool follows = row > trial.begin && !dropped_[row - 1];
      const double step = follows ? times_[row] - times_[row - 1] : INFINITY;
      if (!follows || step > std::max(longest, options_.fill_gaps * kRounding)) {
        pieces.push_back({.source = {row, row}});
      } else if (step > longest) {
        const double count = std::round(step / usual);
        added_ += count - 1;
        if (absl::Status size = CheckSize(times_.size() + added_, series_.recording.columns.size()); !size.ok())
          return size;
        for (int k = 1; k < count; ++k) pieces.back().times.push_back(times_[row - 1] + step * k / count);
      }
      pieces.back().times.push_back(times_[row]);
      ++pieces.back().source.end;
    }
    return absl::OkStatus();
  }

  bool changed() const { return changed_; }
  double added() const { return added_; }

 private:
  const ImportOptions& options_;
  Series& series_;
  const std::vector<double>& times_;
  Summary& summary_;
  std::vector<bool> dropped_;
  bool changed_ = false;
  double added_ = 0;
};

}  // namespace

absl::Status HandleGaps(const ImportOptions& options, const GapRules& rules, const Observer& observer, Series& series,
                        Summary& summary) {
  Recording& recording = series.recording;
  GapHandler handler(options, series, summary);
  for (Column& column : recording.columns) {
    if (!column.words.empty() || IsEpisodeColumn(column.name) || rules.sparse.contains(column.name)) continue;
    if (absl::Status go = Proceed(observer, {.stage = "checking"}); !go.ok()) return go;
    const bool needs_last = rules.states.contains(column.name);
    for (const Trial& trial : recording.trials) {
      if (absl::Status mended = handler.Mend(column, trial, needs_last); !mended.ok()) return mended;
    }
  }
  for (const Trial& trial : recording.trials) {
    if (absl::Status steps = handler.CheckSteps(trial); !steps.ok()) return steps;
  }
  if (!handler.changed()) return absl::OkStatus();

  std::vector<Sampling> pieces;
  for (const Trial& trial : recording.trials) {
    if (absl::Status divided = handler.Divide(trial, pieces); !divided.ok()) return divided;
  }
  std::erase_if(pieces, [](const Sampling& piece) { return piece.times.size() < 2; });
  if (pieces.empty()) return BadInput({.file = recording.name}, "no two rows in succession have all their values");
  size_t kept = 0;
  for (const Sampling& piece : pieces) kept += piece.source.rows();
  summary.Note(fmt::format("{}: at gaps, {} rows were added and {} left out, which leaves {} trials", recording.name,
                           handler.added(), recording.times.size() - kept, pieces.size()));
  return Resample(pieces, observer, recording);
}

}  // namespace understudy::recording

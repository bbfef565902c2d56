#include "report/recording_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "recording/names.h"
#include "report/overlay.h"

namespace understudy::report {
namespace {

constexpr size_t kMostNamed = 12;

std::string Listed(const std::vector<std::string>& names) {
  const std::span shown(names.data(), std::min(names.size(), kMostNamed));
  const std::string more = names.size() > kMostNamed ? fmt::format(" and {} more", names.size() - kMostNamed) : "";
  return fmt::format("{}{}", fmt::join(shown, ", "), more);
}

Cell NumberIf(bool known, double number) { return known ? Cell(number) : Cell(""); }

}  // namespace

Table ColumnsTable(const recording::Summary& summary) {
  Table table{"columns",
              "What was read",
              {{"column"}, {"unit"}, {"from"}, {"rate", "Hz", 5}, {"min", "", 4}, {"max", "", 4}, {"treatment"}}};
  for (const recording::ColumnSummary& column : summary.columns) {
    const bool numeric = !std::isnan(column.min);
    table.rows.push_back({column.name, column.unit, column.source == column.name ? "" : column.source,
                          NumberIf(column.rate > 0, column.rate), NumberIf(numeric, column.min),
                          NumberIf(numeric, column.max), fmt::to_string(fmt::join(column.steps, ", "))});
  }
  return table;
}

std::vector<std::string> DescribeRecording(const recording::Summary& summary) {
  std::vector<std::string> files;
  for (const recording::FileSummary& file : summary.files) {
    files.push_back(fmt::format("{} ({}, {} rows)", file.name, file.format, file.rows));
  }
  const std::string shortest = fmt::format("{:.6g}", summary.shortest);
  const std::string longest = fmt::format("{:.6g}", summary.longest);
  std::vector<std::string> sentences = {
      fmt::format("Read {}.", Listed(files)),
      fmt::format("{} of {} s at {:.6g} Hz, {} rows in all.", Counted(summary.trials, "trial"),
                  shortest == longest ? longest : shortest + " to " + longest, summary.rate, summary.rows)};
  if (!summary.ignored.empty()) sentences.push_back(fmt::format("Ignored: {}.", Listed(summary.ignored)));
  if (!summary.absent.empty()) sentences.push_back(fmt::format("Not recorded: {}.", Listed(summary.absent)));
  for (const std::string& note : summary.notes) sentences.push_back(fmt::format("Note: {}.", note));
  return sentences;
}

SignalsFigure::SignalsFigure(const recording::Summary& summary)
    : figure_{.name = "signals"},
      trials_(summary.trials),
      trial_stride_((summary.trials + Overlay::kMostDrawn - 1) / Overlay::kMostDrawn),
      rows_in_stretch_(summary.rows / summary.trials / kMostPoints + 1) {
  for (size_t i = 0; i < summary.columns.size(); ++i) {
    const recording::ColumnSummary& column = summary.columns[i];
    if (std::isnan(column.min)) continue;
    if (columns_.size() == Overlay::kMostPanels) {
      figure_.caption = fmt::format("The first {} columns. ", columns_.size());
      break;
    }
    columns_.push_back(i);
    figure_.panels.push_back(TimePanel({recording::SplitHeading(column.name).stem, column.unit}));
  }
  if (trial_stride_ > 1) figure_.caption += fmt::format("One in every {} of the {} trials.", trial_stride_, trials_);
  values_.resize(columns_.size());
}

void SignalsFigure::AddRow(int trial, double time, std::span<const double> values) {
  if (trial % trial_stride_ != 0) return;
  if (trial != trial_ || times_.size() == rows_in_stretch_) Flush();
  if (std::exchange(trial_, trial) != trial) {
    start_ = trials_ == 1 ? 0 : time;
    for (Panel& panel : figure_.panels) StyleRun(panel.series.emplace_back(), "trial", trial, trials_, false);
  }
  times_.push_back(time - start_);
  for (size_t i = 0; i < columns_.size(); ++i) values_[i].push_back(values[columns_[i]]);
}

void SignalsFigure::Flush() {
  for (size_t i = 0; i < values_.size() && !times_.empty(); ++i) {
    const auto [low, high] = std::ranges::minmax_element(values_[i]);
    Series& line = figure_.panels[i].series.back();
    for (const auto extreme : {std::min(low, high), std::max(low, high)}) {
      line.x.push_back(times_[extreme - values_[i].begin()]);
      line.y.push_back(*extreme);
      if (low == high) break;
    }
    values_[i].clear();
  }
  times_.clear();
}

Figure SignalsFigure::Finish() {
  Flush();
  for (Panel& panel : figure_.panels) {
    for (Series& line : panel.series) line = Thinned(std::move(line));
  }
  return std::move(figure_);
}

}  // namespace understudy::report

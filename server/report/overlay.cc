#include "report/overlay.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace understudy::report {

Panel TimePanel(const Signal& signal) {
  return {.x = {"time", "s"}, .y = {signal.name, signal.unit}, .limits = signal.limits};
}

std::vector<double> AtEachTime(const Matrix& values, size_t column, size_t times) {
  std::vector<double> result(times);
  for (int row = 0; row < times; ++row) {
    result[row] = values(std::min<Eigen::Index>(row, values.rows() - 1), static_cast<Eigen::Index>(column));
  }
  return result;
}

Overlay::Overlay(const Layout& layout, const std::vector<Signal>& signals, Series::Mark mark, std::string noun)
    : times_(layout.Times()), signals_(signals.size()), mark_(mark), noun_(std::move(noun)) {
  for (size_t i = 0; i < std::min(signals_, kMostPanels); ++i) panels_.push_back(TimePanel(signals[i]));
}

void Overlay::Add(const Matrix& values, bool failed) {
  if (ranges_.empty()) {
    const std::vector<double> infinite(times_.size(), INFINITY);
    const std::vector<double> negative(times_.size(), -INFINITY);
    ranges_.assign(panels_.size(), {.mark = Series::Mark::kBand, .x = times_, .low = infinite, .high = negative});
  }
  Run run{runs_++, failed, {}};
  const bool sampled = run.number % stride_ == 0;
  for (size_t panel = 0; panel < panels_.size(); ++panel) {
    std::vector<double> y = AtEachTime(values, panel, times_.size());
    Series& range = ranges_[panel];
    for (size_t i = 0; i < y.size() && !failed; ++i) {
      range.low[i] = std::min(range.low[i], y[i]);
      range.high[i] = std::max(range.high[i], y[i]);
    }
    if (sampled) run.lines.push_back(Thinned({.mark = mark_, .x = times_, .y = std::move(y)}));
  }
  if (sampled) sample_.push_back(std::move(run));
  if (sample_.size() > kMostDrawn) {
    stride_ *= 2;
    std::erase_if(sample_, [&](const Run& kept) { return kept.number % stride_ != 0; });
  }
}

void StyleRun(Series& line, const std::string& noun, int number, size_t count, bool failed) {
  line.outlier = failed;
  if (failed) line.style = Series::Style::kDashed;
  if (count <= Overlay::kMostColoured) {
    line.colour = number;
    if (count > 1 || failed) line.label = fmt::format("{} {}{}", noun, number, failed ? " (failed)" : "");
  } else if (failed) {
    line.colour = 1;
    line.label = "failed";
  } else {
    line.style = Series::Style::kFaint;
    line.label = "one " + noun;
  }
}

std::vector<Panel> Overlay::Panels() const {
  std::vector<Panel> panels = panels_;
  for (size_t panel = 0; panel < panels.size(); ++panel) {
    std::vector<Series>& series = panels[panel].series;
    if (stride_ > 1) series.emplace_back(Thinned(ranges_[panel])).label = "range";
    for (const Run& run : sample_)
      StyleRun(series.emplace_back(run.lines[panel]), noun_, run.number, runs_, run.failed);
  }
  return panels;
}

std::string Overlay::Caption() const {
  std::string caption;
  if (stride_ > 1) {
    caption = fmt::format("The lines are {} of {} {}s, evenly chosen; the band is the range of all that did not fail. ",
                          sample_.size(), runs_, noun_);
  }
  if (signals_ > panels_.size())
    caption += fmt::format("The first {} of {} signals are shown.", panels_.size(), signals_);
  return caption;
}

}  // namespace understudy::report

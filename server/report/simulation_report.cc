#include "report/simulation_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/plan_report.h"

namespace understudy::report {
namespace {

constexpr size_t kMostRolloutsDrawn = 8;  // From each start.

}  // namespace

SimulationReport::SimulationReport(const Layout& layout, int rollouts, bool with_figure)
    : layout_(layout), rollouts_(rollouts), with_figure_(with_figure) {
  for (const Signal& state : layout.states) panels_.push_back(TimePanel(state));
  for (const Signal& control : layout.controls) panels_.push_back(TimePanel(control));
}

void SimulationReport::Add(const simulation::RolloutSummary& summary) {
  if (with_figure_ && summaries_.size() < Overlay::kMostColoured) Draw(summary, static_cast<int>(summaries_.size()));
  summaries_.push_back(
      {.mean_cost = summary.mean_cost, .standard_error = summary.standard_error, .diverged = summary.diverged});
}

void SimulationReport::Draw(const simulation::RolloutSummary& summary, int start) {
  const Series blank{.colour = start, .x = layout_.Times()};
  const size_t times = blank.x.size();
  const size_t states = layout_.states.size();
  const Matrix low = summary.state_mean - 2 * summary.state_deviation;
  const Matrix high = summary.state_mean + 2 * summary.state_deviation;

  for (size_t panel = 0; panel < panels_.size(); ++panel) {
    const auto add = [&](Series series) { panels_[panel].series.push_back(Thinned(std::move(series))); };
    for (size_t i = 0; i < std::min(summary.kept.size(), kMostRolloutsDrawn); ++i) {
      const simulation::Rollout& rollout = summary.kept[i];
      Series line = blank;
      line.style = Series::Style::kFaint;
      line.outlier = summary.diverged > 0;
      line.mark = panel < states ? Series::Mark::kLine : Series::Mark::kSteps;
      line.y = panel < states ? AtEachTime(rollout.states, panel, times)
                              : AtEachTime(rollout.controls, panel - states, times);
      add(std::move(line));
    }
    if (panel >= states) continue;
    add({.mark = Series::Mark::kBand,
         .colour = start,
         .x = blank.x,
         .low = AtEachTime(low, panel, times),
         .high = AtEachTime(high, panel, times)});
    add({.label = fmt::format("start {}", start),
         .colour = start,
         .x = blank.x,
         .y = AtEachTime(summary.state_mean, panel, times)});
  }
}

Figure SimulationReport::MakeFigure() const {
  Figure figure{"rollouts", fmt::format("Mean of {} roll-outs, with two standard deviations to each side.", rollouts_),
                panels_};
  std::erase_if(figure.panels, [](const Panel& panel) { return panel.series.empty(); });
  if (std::ranges::count(panels_[0].series, Series::Style::kFaint, &Series::style) > 0) {
    figure.caption += " Thin lines are single roll-outs.";
  }
  if (summaries_.size() > Overlay::kMostColoured) {
    figure.caption += fmt::format(" The first {} of {} starts are shown.", Overlay::kMostColoured, summaries_.size());
  }
  return figure;
}

void SimulationReport::Extend(Report& plans) const {
  Table table{"rollouts",
              "Cost under noise from each start",
              {{"start"}, {"mean cost"}, {"standard error", "", 2}, {"expected cost"}, {"diverged"}}};
  std::vector<std::string> reasons;
  double sum = 0;
  double variance = 0;
  for (int start = 0; start < summaries_.size(); ++start) {
    const simulation::RolloutSummary& summary = summaries_[start];
    table.rows.push_back({static_cast<double>(start), summary.mean_cost, summary.standard_error, expected_costs_[start],
                          static_cast<double>(summary.diverged)});
    sum += summary.mean_cost;
    variance += summary.standard_error * summary.standard_error;
    if (summary.diverged == 0) continue;
    reasons.push_back(fmt::format("Start {}: {} of {} roll-outs diverged.", start, summary.diverged, rollouts_));
  }

  Verdict& verdict = plans.verdict;
  const auto count = static_cast<double>(summaries_.size());
  const double mean = verdict.values["mean_cost"] = sum / count;
  const double error = verdict.values["standard_error"] = std::sqrt(variance) / count;
  AddFailures(reasons, verdict);
  if (reasons.empty()) {
    verdict.summary.push_back(fmt::format("Mean cost {:.6g}, with a standard error of {:.2g}, over {} roll-outs{}.",
                                          mean, error, rollouts_, count > 1 ? " from each start" : ""));
  }
  plans.tables.insert(plans.tables.begin(), std::move(table));
  if (with_figure_) plans.figures.insert(plans.figures.begin(), MakeFigure());
}

}  // namespace understudy::report

#include "report/learning_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/names.h"
#include "report/overlay.h"

namespace understudy::report {
namespace {

// More would only repeat the legend's colours.
constexpr size_t kMostTermsLabelled = 8;

Table WeightsTable(const Learning& learning) {
  const bool intervals = !learning.low.empty();
  Table table{"weights", "Learnt weights", {{"term"}, {"weight", "", 4}}};
  if (intervals) {
    table.title += ", with 95% intervals";
    table.headings.insert(table.headings.end(), {{"low", "", 4}, {"high", "", 4}});
  }
  for (size_t i = 0; i < learning.terms.size(); ++i) {
    auto& row = table.rows.emplace_back(std::vector<Cell>{learning.terms[i].name, learning.terms[i].weight});
    if (intervals) row.insert(row.end(), {learning.low[i], learning.high[i]});
  }
  return table;
}

Table ChannelsTable(const Learning& learning) {
  Table table{"channels",
              "How well the learnt cost reproduces the demonstrations",
              {{"channel"}, {"RMS error", "", 3}, {"variance explained", "%", 4}}};
  if (!learning.by_mwal) table.headings.push_back({"sensor noise", "", 3});
  for (const Learning::Channel& channel : learning.channels) {
    auto& row = table.rows.emplace_back(std::vector<Cell>{WithUnit(channel.signal.name, channel.signal.unit),
                                                          channel.rms_error, 100 * channel.explained});
    if (!learning.by_mwal) row.emplace_back(channel.noise);
  }
  return table;
}

Panel FinalWeights(const Learning& learning) {
  Panel panel{.title = learning.low.empty() ? "Learnt weights" : "Weights, 95% intervals", .y = {"weight"}};
  Series bars{.mark = Series::Mark::kBars, .low = learning.low, .high = learning.high};
  for (const Term& term : learning.terms) {
    bars.x.push_back(static_cast<double>(bars.x.size()));
    bars.y.push_back(term.weight);
    panel.x.categories.push_back(term.name);
  }
  panel.series = {bars};
  return panel;
}

Figure LearningFigure(const Learning& learning) {
  const Series shown{.label = "demonstrated", .style = Series::Style::kFaint, .colour = 0};
  const Series planned{.label = "under the learnt cost", .style = Series::Style::kDashed, .colour = 1};
  Figure figure{"learning", "", {WeightsByIteration(learning), FinalWeights(learning)}};
  if (learning.first.size() < learning.demonstrations) {
    figure.caption = fmt::format("The first {} of {} demonstrations. ", learning.first.size(), learning.demonstrations);
  }
  if (!learning.controls_recorded) figure.caption += "The demonstrated commands are inferred from the movement.";
  const auto add = [&](const Signal& signal, Series::Mark mark, Matrix Learning::Reproduction::* data,
                       size_t data_column, Matrix Learning::Reproduction::* model, size_t model_column) {
    if (figure.panels.size() >= Overlay::kMostPanels) return;
    Panel& panel = figure.panels.emplace_back(TimePanel(signal));
    for (const Learning::Reproduction& trial : learning.first) {
      panel.series.push_back(AgainstTime(trial.*data, data_column, trial.duration, trial.controls.rows(), shown));
      panel.series.push_back(AgainstTime(trial.*model, model_column, trial.duration, trial.controls.rows(), planned));
    }
    for (Series& series : panel.series) series.mark = mark;
  };
  using Trial = Learning::Reproduction;
  for (size_t i = 0; i < learning.channels.size(); ++i) {
    const Signal& signal = learning.channels[i].signal;
    const int state = IndexOf(learning.layout.states, signal.name);
    add(signal, Series::Mark::kLine, &Trial::measured, i, state >= 0 ? &Trial::states : &Trial::outputs,
        state >= 0 ? state : IndexOf(learning.layout.outputs, signal.name));
  }
  for (size_t i = 0; i < learning.layout.controls.size(); ++i) {
    add(learning.layout.controls[i], Series::Mark::kSteps, &Trial::demonstrated_controls, i, &Trial::controls, i);
  }
  return figure;
}

}  // namespace

Series AgainstTime(const Matrix& values, size_t column, double duration, Eigen::Index steps, Series series) {
  series.x = Layout{.duration = duration, .steps = static_cast<int>(steps)}.Times();
  series.y = AtEachTime(values, column, series.x.size());
  return Thinned(std::move(series));
}

Panel WeightsByIteration(const Learning& learning) {
  Panel panel{.title = "Weights by iteration", .x = {.label = "iteration", .whole = true}, .y = {"weight"}};
  std::vector<double> iterations(learning.history.rows());
  std::iota(iterations.begin(), iterations.end(), 0);
  for (int i = 0; i < learning.terms.size(); ++i) {
    panel.series.push_back(Thinned({.label = learning.terms.size() <= kMostTermsLabelled ? learning.terms[i].name : "",
                                    .mark = iterations.size() == 1 ? Series::Mark::kPoints : Series::Mark::kLine,
                                    .colour = 4 + i,
                                    .x = iterations,
                                    .y = AtEachTime(learning.history, i, iterations.size())}));
  }
  return panel;
}

Report ReportLearning(const Learning& learning, bool with_figures) {
  Report report{{.failures = learning.failures, .warnings = learning.warnings},
                {WeightsTable(learning), ChannelsTable(learning)}};
  report.verdict.summary.push_back(fmt::format("{} took {} and {} for {}{}.", learning.by_mwal ? "MWAL" : "The fit",
                                               Counted(learning.iterations, "iteration"), Duration(learning.seconds),
                                               Counted(learning.demonstrations, "demonstration"),
                                               learning.controls_recorded ? "" : " without recorded commands"));
  if (with_figures) report.figures.push_back(LearningFigure(learning));
  return report;
}

}  // namespace understudy::report

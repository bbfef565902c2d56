#include "wire/report_evaluation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "report/overlay.h"
#include "wire/stored.h"

namespace understudy::wire {
namespace {

using ScoredRun = v1::EvaluateResult::Run;

// Over the runs that give a number; NaN if none does.
double MeanOverRuns(const v1::EvaluateResult& result, const auto& value_of) {
  double sum = 0;
  double count = 0;
  for (const ScoredRun& run : result.runs()) {
    const double value = value_of(run);
    if (std::isnan(value)) continue;
    sum += value;
    ++count;
  }
  return count > 0 ? sum / count : NAN;
}

double ValueAt(const google::protobuf::RepeatedField<double>& values, int index) {
  return index < values.size() ? values[index] : NAN;
}

double PlannedCost(const ScoredRun& run) { return run.has_planned() ? run.planned().cost() : NAN; }

report::Table RunsTable(const v1::EvaluateResult& result) {
  report::Table table{
      "runs", "Each run, with its cost terms before weighting", {{"run"}, {"cost", "", 5}, {"planned", "", 5}}};
  if (result.plan_job() != 0) table.headings.push_back({"plan"});
  for (const v1::PlanResult::Term& term : result.task().terms()) table.headings.push_back({term.name(), "", 4});
  for (const ScoredRun& run : result.runs()) {
    std::vector<report::Cell> row = {static_cast<double>(table.rows.size()), run.executed().cost(), PlannedCost(run)};
    if (result.plan_job() != 0) row.emplace_back(static_cast<double>(run.plan()));
    for (const double term : run.executed().terms()) row.emplace_back(term);
    table.rows.push_back(std::move(row));
  }
  return table;
}

report::Table ScoredTermsTable(const v1::EvaluateResult& result) {
  report::Table table{"terms",
                      "The mean of each cost term, before weighting",
                      {{"term"}, {"weight", "", 4}, {"executed", "", 4}, {"planned", "", 4}}};
  for (int i = 0; i < result.task().terms_size(); ++i) {
    table.rows.push_back(
        {result.task().terms(i).name(), result.task().terms(i).weight(),
         MeanOverRuns(result, [&](const ScoredRun& run) { return run.executed().terms(i); }),
         MeanOverRuns(result, [&](const ScoredRun& run) { return ValueAt(run.planned().terms(), i); })});
  }
  return table;
}

report::Table TrackingTable(const v1::EvaluateResult& result) {
  report::Table table{"states",
                      "The mean of each state at the end, and of its distance from the plan",
                      {{"state"}, {"executed", "", 4}, {"planned", "", 4}, {"rms error", "", 3}}};
  for (int i = 0; i < result.task().states_size(); ++i) {
    table.rows.push_back(
        {report::WithUnit(result.task().states(i).name(), result.task().states(i).unit()),
         MeanOverRuns(result, [&](const ScoredRun& run) { return run.executed().final_state(i); }),
         MeanOverRuns(result, [&](const ScoredRun& run) { return ValueAt(run.planned().final_state(), i); }),
         MeanOverRuns(result, [&](const ScoredRun& run) { return ValueAt(run.errors(), i); })});
  }
  return table;
}

report::Verdict JudgeRuns(const v1::EvaluateResult& result) {
  const double cost = MeanOverRuns(result, [](const ScoredRun& run) { return run.executed().cost(); });
  const double planned = MeanOverRuns(result, PlannedCost);
  report::Verdict verdict{.warnings = {result.warnings().begin(), result.warnings().end()},
                          .values = {{"mean_cost", cost}, {"mean_planned_cost", planned}}};
  verdict.summary = {fmt::format(
      "The mean cost of {} was {:.5g}, against {:.5g} for {}.", report::Counted(result.runs_size(), "run"), cost,
      planned,
      result.plan_job() == 0
          ? "new plans from their starts"
          : fmt::format("the nearest plans of job {}, whose plant and weights were used", result.plan_job()))};
  const auto breaches = [](const ScoredRun& run) { return run.executed().violation().amount() > 0; };
  if (const auto first = std::ranges::find_if(result.runs(), breaches); first != result.runs().end()) {
    verdict.warnings.push_back(fmt::format("{} of the runs broke a limit; the first, {}, broke '{}' by {:.3g}",
                                           std::ranges::count_if(result.runs(), breaches), first->name(),
                                           first->executed().violation().name(),
                                           first->executed().violation().amount()));
  }
  if (const auto count = std::ranges::count(result.runs(), false, &ScoredRun::has_planned); count > 0) {
    verdict.warnings.push_back(fmt::format("no plan converged from the starts of {}", report::Counted(count, "run")));
  }
  return verdict;
}

// Another body's controls are not comparable, even under the same names, so only demonstrations' states are drawn.
report::Figure ExecutionFigure(const v1::EvaluateResult& result) {
  using report::Series;
  const report::Layout layout = LayoutOf(result.task());
  report::Figure figure{"execution", "The first runs, over their plans and any demonstrations."};
  for (const auto* signals : {&layout.states, &layout.controls}) {
    for (const report::Signal& signal : *signals) figure.panels.push_back(report::TimePanel(signal));
  }
  const auto draw = [&](const v1::Matrix& message, size_t panels, Series series) {
    const Matrix rows = Stored(message);
    for (size_t i = 0; i < panels && rows.rows() > 0; ++i) {
      series.mark = i < layout.states.size() ? Series::Mark::kLine : Series::Mark::kSteps;
      series.x = report::AtEachTime(rows, 0, rows.rows());
      series.y = report::AtEachTime(rows, 1 + i, rows.rows());
      if (!std::isnan(series.y[0])) figure.panels[i].series.push_back(report::Thinned(series));
    }
  };
  for (const v1::Matrix& rows : result.demonstrations()) {
    draw(rows, layout.states.size(), {.label = "demonstration", .style = Series::Style::kFaint, .colour = 1});
  }
  for (const ScoredRun& run : result.runs()) draw(run.executed().rows(), figure.panels.size(), {.label = "executed"});
  for (const ScoredRun& run : result.runs()) {
    draw(run.planned().rows(), figure.panels.size(), {.label = "plan", .style = Series::Style::kDashed, .colour = 2});
  }
  figure.panels.resize(std::min(figure.panels.size(), report::Overlay::kMostPanels));
  return figure;
}

class EvaluationReporter final : public Reporter {
 public:
  explicit EvaluationReporter(Wanted wanted) : wanted_(std::move(wanted)) {}

  void Add(const v1::JobResult& piece) override { result_.MergeFrom(piece.evaluate()); }

  absl::StatusOr<report::Report> Finish() override {
    if (wanted_.recording_csv) return BadInput({}, "an evaluation has no trajectories to save, only tables");
    report::Report report{JudgeRuns(result_), {RunsTable(result_), ScoredTermsTable(result_), TrackingTable(result_)}};
    if (wanted_.figures) report.figures = {ExecutionFigure(result_)};
    return report;
  }

 private:
  Wanted wanted_;
  v1::EvaluateResult result_;
};

}  // namespace

std::unique_ptr<Reporter> MakeEvaluationReporter(Reporter::Wanted wanted) {
  return std::make_unique<EvaluationReporter>(std::move(wanted));
}

}  // namespace understudy::wire

#include "report/plan_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace understudy::report {
namespace {

using planning::Plan;

constexpr size_t kMostFailuresListed = 5;
constexpr std::array kStopNames = {"converged", "iteration limit", "time budget",
                                   "stalled",   "not finite",      "infeasible"};

// How far each iteration's cost is above the last, which shows the rate of convergence on a logarithmic axis.
Series History(const Plan& plan) {
  Series series;
  for (int i = 0; i < plan.iterations(); ++i) {
    series.x.push_back(i);
    series.y.push_back(plan.history[i].cost - plan.history.back().cost);
  }
  return Thinned(std::move(series));
}

}  // namespace

std::string Duration(double seconds) {
  return seconds < 0.9995 ? fmt::format("{:.3g} ms", 1000 * seconds) : fmt::format("{:.1f} s", seconds);
}

void AddFailures(const std::vector<std::string>& reasons, Verdict& verdict) {
  const size_t listed = std::min(reasons.size(), kMostFailuresListed);
  for (size_t i = 0; i < listed; ++i) verdict.failures.push_back(reasons[i]);
  if (reasons.size() > listed) verdict.failures.push_back(fmt::format("{} more failed.", reasons.size() - listed));
}

void PlanReport::Drift::Add(int number, const planning::Refinement& refinement) {
  if (refinement.relative_error <= kLargestTrustedDrift) return;
  if (count++ > 0 && refinement.relative_error <= worst.relative_error) return;
  start = number;
  worst = refinement;
}

PlanReport::PlanReport(const Layout& layout, std::vector<Term> terms, bool with_figures)
    : layout_(layout),
      terms_(std::move(terms)),
      with_figures_(with_figures),
      states_(layout, layout.states, Series::Mark::kLine, "start"),
      controls_(layout, layout.controls, Series::Mark::kSteps, "start"),
      outputs_(layout, layout.outputs, Series::Mark::kLine, "start") {}

void PlanReport::Add(const Plan& plan) {
  const int start = static_cast<int>(plans_.size());
  plans_.push_back({.terms = plan.terms,
                    .cost = plan.cost,
                    .expected_cost = plan.expected_cost,
                    .stop = plan.stop,
                    .message = plan.message,
                    .open_loop = {.relative_error = plan.open_loop.relative_error},
                    .closed_loop = {.relative_error = plan.closed_loop.relative_error}});
  iterations_.push_back(plan.iterations());
  if (plan.converged()) {
    closed_loop_.Add(start, plan.closed_loop);
    open_loop_.Add(start, plan.open_loop);
  }
  if (!with_figures_) return;
  states_.Add(plan.states, !plan.converged());
  controls_.Add(plan.controls, !plan.converged());
  outputs_.Add(plan.outputs, !plan.converged());
  if (histories_.size() < Overlay::kMostDrawn) histories_.push_back(History(plan));
}

std::string PlanReport::Describe(const Drift& drift) const {
  std::string text = fmt::format("start {} diverges", drift.start);
  if (std::isfinite(drift.worst.relative_error)) {
    const Signal& state = layout_.states[drift.worst.worst_state];
    text = fmt::format("start {} ends with {} off by {:.3g}{}{}, {:.0f}% of its range", drift.start, state.name,
                       std::abs(drift.worst.final_error[drift.worst.worst_state]), state.unit.empty() ? "" : " ",
                       state.unit, 100 * drift.worst.relative_error);
  }
  if (drift.count == 1) return text;
  return fmt::format("{} (the worst of {} over {:.0f}%)", text, drift.count, 100 * kLargestTrustedDrift);
}

Verdict PlanReport::MakeVerdict(double solve_seconds) const {
  Verdict verdict;
  std::vector<std::string> reasons;
  for (size_t start = 0; start < plans_.size(); ++start) {
    const Plan& plan = plans_[start];
    if (!plan.converged()) reasons.push_back(fmt::format("Start {} did not converge: {}", start, plan.message));
  }
  AddFailures(reasons, verdict);
  verdict.summary.push_back(fmt::format("{} of {} converged, in {} of solving.", plans_.size() - reasons.size(),
                                        Counted(plans_.size(), "start"), Duration(solve_seconds)));
  if (closed_loop_.count > 0) {
    verdict.warnings.push_back(
        fmt::format("The time step is too coarse to trust this plan. Simulated in finer steps under its feedback law, "
                    "{}. Plan with more steps.",
                    Describe(closed_loop_)));
  } else if (open_loop_.count > 0) {
    verdict.warnings.push_back(
        fmt::format("This plan needs its feedback gains. Simulated in finer steps with the controls alone, {}. Apply "
                    "the gains, or plan with more steps.",
                    Describe(open_loop_)));
  }
  return verdict;
}

Table PlanReport::MakeTable() const {
  const bool noisy = std::ranges::any_of(
      plans_, [](const Plan& plan) { return std::abs(plan.expected_cost - plan.cost) > 1e-12 * std::abs(plan.cost); });
  Table table{"plans", "Cost from each start, and its weighted terms", {{"start"}, {"cost"}}};
  if (noisy) table.headings.push_back({"expected cost"});
  for (const Term& term : terms_) table.headings.push_back({term.name, "", 4});
  table.headings.insert(table.headings.end(), {{"iterations"}, {"drift", "%", 2}, {"outcome"}});
  for (int start = 0; start < plans_.size(); ++start) {
    const Plan& plan = plans_[start];
    std::vector<Cell>& row = table.rows.emplace_back(std::vector<Cell>{static_cast<double>(start), plan.cost});
    if (noisy) row.emplace_back(plan.expected_cost);
    for (int i = 0; i < terms_.size(); ++i) row.emplace_back(terms_[i].weight * plan.terms[i]);
    row.insert(row.end(), {static_cast<double>(iterations_[start]), 100 * plan.closed_loop.relative_error,
                           kStopNames[static_cast<int>(plan.stop)]});
  }
  return table;
}

Figure PlanReport::MakeCosts() const {
  Panel panel{.y = {"weighted cost"}};
  Series bars{.mark = Series::Mark::kBars};
  for (int i = 0; i < terms_.size(); ++i) {
    Vector values(plans_.size());
    for (int start = 0; start < values.size(); ++start) values[start] = terms_[i].weight * plans_[start].terms[i];
    panel.x.categories.push_back(terms_[i].name);
    bars.x.push_back(i);
    bars.y.push_back(values.mean());
    if (plans_.size() == 1) continue;
    bars.low.push_back(values.minCoeff());
    bars.high.push_back(values.maxCoeff());
  }
  panel.series = {bars};
  return {"costs", plans_.size() == 1 ? "" : "Mean and range over the starts.", {panel}};
}

Report PlanReport::Finish(double solve_seconds) const {
  Report report{MakeVerdict(solve_seconds), {MakeTable()}, {}};
  if (!with_figures_) return report;

  Figure trajectories{"trajectories", states_.Caption(), states_.Panels()};
  std::ranges::move(controls_.Panels(), std::back_inserter(trajectories.panels));
  report.figures.push_back(std::move(trajectories));
  if (!layout_.outputs.empty()) report.figures.push_back({"outputs", outputs_.Caption(), outputs_.Panels()});

  Panel convergence{.x = {.label = "iteration", .whole = true},
                    .y = {.label = "cost above the final cost", .logarithmic = true},
                    .series = histories_};
  for (int start = 0; start < histories_.size(); ++start) {
    StyleRun(convergence.series[start], "start", start, plans_.size(), !plans_[start].converged());
  }
  const std::string caption = fmt::format("The first {} of {} starts.", histories_.size(), plans_.size());
  report.figures.push_back({"convergence", histories_.size() < plans_.size() ? caption : "", {convergence}});
  report.figures.push_back(MakeCosts());
  return report;
}

}  // namespace understudy::report

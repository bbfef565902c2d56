#include "wire/report_execution.h"

#include <fmt/format.h>

#include "report/plan_report.h"

namespace understudy::wire {

ExecutionReport::ExecutionReport(const v1::PlanResult& head)
    : table_{"executable",
             "Each plan that may run on a robot, and how stopping changes its cost and its state at the impact",
             {{"start"}, {"at rest from", "s", 3}, {"slowest ticks", "Hz", 3}, {"added cost", "", 3}}} {
  for (const v1::Column& state : head.states())
    table_.headings.push_back({"change in " + state.name(), state.unit(), 3});
}

void ExecutionReport::Add(const v1::Plan& plan) {
  const int start = starts_++;
  if (!plan.has_executable()) return;
  const v1::ExecutablePlan& executable = plan.executable();
  if (!executable.refusal().empty()) {
    refusals_.push_back(fmt::format("Start {} must not run on a robot: {}", start, executable.refusal()));
    return;
  }
  std::vector<report::Cell>& row = table_.rows.emplace_back(std::vector<report::Cell>{
      1.0 * start, executable.rest_time(), 1 / executable.longest_period(), plan.cost() - executable.plain_cost()});
  for (int i = 0; i < executable.impact_state_size(); ++i) {
    row.emplace_back(executable.impact_state(i) - executable.plain_impact_state(i));
  }
}

void ExecutionReport::Extend(report::Report& report) const {
  if (table_.rows.empty() && refusals_.empty()) return;
  report.verdict.summary.push_back(
      fmt::format("{} of {} may run on a robot, ending in a verified stop.", table_.rows.size(), starts_));
  report::AddFailures(refusals_, report.verdict);
  if (!table_.rows.empty()) report.tables.push_back(table_);
}

}  // namespace understudy::wire

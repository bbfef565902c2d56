#include "wire/report_planning.h"

#include <optional>

#include "report/csv.h"
#include "report/plan_report.h"
#include "report/simulation_report.h"
#include "wire/pieces.h"
#include "wire/report_execution.h"
#include "wire/stored.h"

namespace understudy::wire {
namespace {

simulation::RolloutSummary StoredSummary(const v1::RolloutSummary& message) {
  simulation::RolloutSummary summary{.mean_cost = message.mean_cost(),
                                     .standard_error = message.standard_error(),
                                     .diverged = message.diverged(),
                                     .state_mean = Stored(message.state_mean()),
                                     .state_deviation = Stored(message.state_deviation())};
  for (const v1::Rollout& rollout : message.kept()) {
    summary.kept.push_back({Stored(rollout.states()), Stored(rollout.controls()), Stored(rollout.outputs())});
  }
  return summary;
}

class PlanningReporter : public Reporter {
 public:
  PlanningReporter(const v1::JobResult& head, Wanted wanted)
      : wanted_(std::move(wanted)),
        layout_(LayoutOf(head.plan())),
        solve_seconds_(head.timing().solve_seconds()),
        plans_(layout_, TermsOf(head.plan()), wanted_.figures),
        executions_(head.plan()) {
    if (head.has_simulate()) simulation_.emplace(layout_, head.simulate().options().rollouts(), wanted_.figures);
    if (wanted_.recording_csv) csv_.emplace(layout_);
  }

  void Add(const v1::JobResult& piece) override {
    for (const v1::Plan& message : piece.plan().plans()) {
      const planning::Plan plan = Stored(message);
      plans_.Add(plan);
      executions_.Add(message);
      simulation_ ? simulation_->AddPlan(plan) : Record({plan.states, plan.controls, plan.outputs});
    }
    if (!simulation_) return;
    for (const v1::RolloutSummary& message : piece.simulate().summaries()) {
      const simulation::RolloutSummary summary = StoredSummary(message);
      simulation_->Add(summary);
      for (const simulation::Rollout& rollout : summary.kept)
        Record({rollout.states, rollout.controls, rollout.outputs});
    }
  }

  absl::StatusOr<report::Report> Finish() override {
    if (csv_ && csv_->trials() == 0) {
      return absl::FailedPreconditionError("this job kept no roll-outs to save; simulate again, keeping some");
    }
    if (csv_) wanted_.recording_csv(csv_->Take());
    report::Report report = plans_.Finish(solve_seconds_);
    executions_.Extend(report);
    if (simulation_) simulation_->Extend(report);
    return report;
  }

 private:
  void Record(const report::Trajectory& trajectory) {
    if (!csv_) return;
    csv_->Add(trajectory);
    if (csv_->size() > kPieceBytes / 4) wanted_.recording_csv(csv_->Take());
  }

  Wanted wanted_;
  report::Layout layout_;
  double solve_seconds_;
  report::PlanReport plans_;
  ExecutionReport executions_;
  std::optional<report::SimulationReport> simulation_;
  std::optional<report::RecordingCsv> csv_;
};

}  // namespace

std::unique_ptr<Reporter> MakePlanningReporter(const v1::JobResult& head, Reporter::Wanted wanted) {
  return std::make_unique<PlanningReporter>(head, std::move(wanted));
}

}  // namespace understudy::wire

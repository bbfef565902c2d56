#include "wire/report_planning.h"

#include <optional>

#include "report/csv.h"
#include "report/plan_report.h"
#include "report/simulation_report.h"
#include "wire/pieces.h"

namespace understudy::wire {
namespace {

// The messages are the server's own, so their shapes need no checking.
Matrix Stored(const v1::Matrix& matrix) {
  return Eigen::Map<const Matrix>(matrix.values().data(), matrix.rows(), matrix.columns());
}

Vector Stored(const google::protobuf::RepeatedField<double>& values) {
  return Eigen::Map<const Vector>(values.data(), values.size());
}

planning::Refinement Stored(const v1::Plan::Refinement& refinement) {
  return {Stored(refinement.final_error()), refinement.relative_error(), refinement.worst_state(), refinement.cost()};
}

// Without what no report shows, such as the gains.
planning::Plan Stored(const v1::Plan& message) {
  static_assert(static_cast<int>(planning::Stop::kInfeasible) == v1::Plan::Stop_MAX - v1::Plan::CONVERGED);
  planning::Plan plan{.states = Stored(message.states()),
                      .controls = Stored(message.controls()),
                      .outputs = Stored(message.outputs()),
                      .terms = Stored(message.terms()),
                      .cost = message.cost(),
                      .expected_cost = message.expected_cost(),
                      .stop = static_cast<planning::Stop>(message.stop() - v1::Plan::CONVERGED),
                      .message = message.message(),
                      .open_loop = Stored(message.open_loop()),
                      .closed_loop = Stored(message.closed_loop())};
  for (const v1::Plan::Iteration& iteration : message.history()) plan.history.push_back({.cost = iteration.cost()});
  return plan;
}

simulation::RolloutSummary Stored(const v1::RolloutSummary& message) {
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

std::vector<report::Signal> Signals(const google::protobuf::RepeatedPtrField<v1::Column>& columns) {
  std::vector<report::Signal> signals;
  for (const v1::Column& column : columns) {
    report::Signal& signal = signals.emplace_back(report::Signal{column.name(), column.unit()});
    if (column.has_min()) signal.limits.push_back(column.min());
    if (column.has_max()) signal.limits.push_back(column.max());
  }
  return signals;
}

std::vector<report::Term> Terms(const v1::PlanResult& result) {
  std::vector<report::Term> terms;
  for (const v1::PlanResult::Term& term : result.terms()) terms.push_back({term.name(), term.weight()});
  return terms;
}

class PlanningReporter : public Reporter {
 public:
  PlanningReporter(const v1::JobResult& head, Wanted wanted)
      : wanted_(std::move(wanted)),
        layout_{head.plan().duration(), head.plan().steps(), Signals(head.plan().states()),
                Signals(head.plan().controls()), Signals(head.plan().outputs())},
        solve_seconds_(head.timing().solve_seconds()),
        plans_(layout_, Terms(head.plan()), wanted_.figures) {
    if (head.has_simulate()) simulation_.emplace(layout_, head.simulate().options().rollouts(), wanted_.figures);
    if (wanted_.recording_csv) csv_.emplace(layout_);
  }

  void Add(const v1::JobResult& piece) override {
    for (const v1::Plan& message : piece.plan().plans()) {
      const planning::Plan plan = Stored(message);
      plans_.Add(plan);
      simulation_ ? simulation_->AddPlan(plan) : Record({plan.states, plan.controls, plan.outputs});
    }
    if (!simulation_) return;
    for (const v1::RolloutSummary& message : piece.simulate().summaries()) {
      const simulation::RolloutSummary summary = Stored(message);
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
  std::optional<report::SimulationReport> simulation_;
  std::optional<report::RecordingCsv> csv_;
};

}  // namespace

std::unique_ptr<Reporter> MakePlanningReporter(const v1::JobResult& head, Reporter::Wanted wanted) {
  return std::make_unique<PlanningReporter>(head, std::move(wanted));
}

}  // namespace understudy::wire

#include "wire/report_learning.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "report/csv.h"
#include "report/learning_report.h"
#include "report/overlay.h"
#include "report/recording_report.h"
#include "report/transfer_report.h"
#include "wire/pieces.h"
#include "wire/recording.h"
#include "wire/report_execution.h"
#include "wire/stored.h"

namespace understudy::wire {
namespace {

report::Learning StoredLearning(const v1::LearnResult& result) {
  report::Learning learning{.by_mwal = result.method() == v1::LearnOptions::MWAL,
                            .terms = TermsOf(result.expert()),
                            .history = Stored(result.history()),
                            .iterations = result.iterations(),
                            .seconds = result.learn_seconds(),
                            .layout = LayoutOf(result.expert()),
                            .controls_recorded = result.controls_recorded(),
                            .failures = {result.failures().begin(), result.failures().end()},
                            .warnings = {result.warnings().begin(), result.warnings().end()}};
  for (const report::Term& term : learning.terms) {
    const auto found = result.intervals().find(term.name);
    if (found == result.intervals().end()) break;
    learning.low.push_back(found->second.low());
    learning.high.push_back(found->second.high());
  }
  for (const v1::LearnResult::Channel& channel : result.channels()) {
    learning.channels.push_back(
        {{channel.name(), channel.unit()}, channel.rms_error(), channel.explained(), channel.noise()});
  }
  for (const v1::LearnResult::Reproduction& trial : result.reproductions()) {
    learning.first.push_back({trial.duration(), Stored(trial.measured()), Stored(trial.demonstrated_controls()),
                              Stored(trial.states()), Stored(trial.controls()), Stored(trial.outputs())});
  }
  return learning;
}

transfer::Approach StoredApproach(const v1::TransferResult::Approach& message, double cost) {
  const v1::TransferResult::Profile& profile = message.profile();
  return {.applies = message.applies(),
          .note = message.note(),
          .cost = cost,
          .terms = Stored(message.terms()),
          .violation = {message.violation().amount(), message.violation().name(), message.violation().step()},
          .profile = {profile.duration(), Stored(profile.states()), Stored(profile.controls()),
                      Stored(profile.equilibrium()), Stored(profile.stiffness()), Stored(profile.torque())}};
}

report::Transfer StoredTransfer(const v1::JobResult& job) {
  const v1::TransferResult& result = job.transfer();
  const v1::TransferResult::Costs& costs = result.costs();
  return {.learner = result.learner(),
          .layout = LayoutOf(job.plan()),
          .positions = {result.positions().begin(), result.positions().end()},
          .torques = {result.torques().begin(), result.torques().end()},
          .comparison = {StoredApproach(result.approaches(0), costs.expert()),
                         StoredApproach(result.approaches(1), costs.transferred()),
                         StoredApproach(result.approaches(2), costs.feature_imitation()),
                         StoredApproach(result.approaches(3), costs.direct_imitation())},
          .warnings = {result.warnings().begin(), result.warnings().end()}};
}

// Keeps the result without its plans, and with only as many reproductions as a figure shows.
class LearningReporter final : public Reporter {
 public:
  explicit LearningReporter(Wanted wanted) : wanted_(std::move(wanted)) {}

  void Add(const v1::JobResult& piece) override {
    result_.MergeFrom(piece);
    for (const v1::Plan& message : piece.plan().plans()) {
      if (!plans_) plans_.emplace(LayoutOf(result_.plan()), TermsOf(result_.plan()), false);
      plans_->Add(Stored(message));
      if (!executions_) executions_.emplace(result_.plan());
      executions_->Add(message);
      Record(result_.plan(), message);
    }
    for (const v1::LearnResult::Reproduction& message : piece.learn().reproductions()) {
      if (!result_.has_transfer()) Record(result_.learn().expert(), message);
    }
    result_.mutable_plan()->clear_plans();
    auto& kept = *result_.mutable_learn()->mutable_reproductions();
    demonstrations_ += piece.learn().reproductions_size();
    while (kept.size() > report::Overlay::kMostColoured) kept.RemoveLast();
  }

  absl::StatusOr<report::Report> Finish() override {
    if (csv_) wanted_.recording_csv(csv_->Take());
    report::Learning learning = StoredLearning(result_.learn());
    learning.demonstrations = demonstrations_;
    report::Report report = report::ReportLearning(learning, wanted_.figures);
    const std::vector<std::string> read = report::DescribeRecording(FromWire(result_.learn().recordings()));
    report.verdict.summary.insert(report.verdict.summary.begin(), read.begin(), read.end());
    if (plans_) {
      const report::Report plans = plans_->Finish(result_.timing().solve_seconds() - learning.seconds);
      report::AddTransfer(learning, StoredTransfer(result_), plans.verdict, wanted_.figures, report);
    }
    if (executions_) executions_->Extend(report);
    return report;
  }

 private:
  void Record(const v1::PlanResult& columns, const auto& movement) {
    if (!wanted_.recording_csv) return;
    if (!csv_) csv_.emplace(LayoutOf(columns));
    csv_->SetTimes({.duration = movement.duration(), .steps = movement.controls().rows()});
    csv_->Add({Stored(movement.states()), Stored(movement.controls()), Stored(movement.outputs())});
    if (csv_->size() > kPieceBytes / 4) wanted_.recording_csv(csv_->Take());
  }

  Wanted wanted_;
  v1::JobResult result_;
  int demonstrations_ = 0;
  std::optional<report::PlanReport> plans_;
  std::optional<ExecutionReport> executions_;
  std::optional<report::RecordingCsv> csv_;
};

}  // namespace

std::unique_ptr<Reporter> MakeLearningReporter(Reporter::Wanted wanted) {
  return std::make_unique<LearningReporter>(std::move(wanted));
}

}  // namespace understudy::wire

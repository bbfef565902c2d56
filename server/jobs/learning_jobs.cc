#include "jobs/learning_jobs.h"

#include <fmt/format.h>

#include <utility>

#include "base/within.h"
#include "jobs/executables.h"
#include "jobs/recordings.h"
#include "jobs/tasks.h"
#include "model/carry.h"
#include "model/overrides.h"
#include "store/results.h"
#include "transfer/assessor.h"
#include "wire/common.h"
#include "wire/learning.h"
#include "wire/planning.h"
#include "wire/recording.h"
#include "wire/stored.h"

namespace understudy::jobs {
namespace {

// Every event of a job carries its whole history, and must stay small.
constexpr int64_t kMostWeightsInHistory = 50'000;

struct Lesson {
  model::Task expert;
  learning::LearnOptions options;
};

absl::StatusOr<Lesson> Read(const v1::LearnRequest& request) {
  if (!request.has_task()) return BadInput({.key = "task"}, "is missing");
  if (!request.has_recordings()) return BadInput({.key = "recordings"}, "is missing");
  absl::StatusOr<model::Task> expert = ReadGoal(request.task());
  if (!expert.ok()) return expert.status();
  const absl::StatusOr<learning::LearnOptions> options = wire::FromWire(request.options());
  if (!options.ok()) return options.status();
  if (absl::Status status = learning::CheckOptions(*expert, *options); !status.ok()) return status;
  if (const int64_t most = kMostWeightsInHistory / std::ssize(expert->costs); options->iterations > most) {
    return BadInput({.key = "iterations"}, fmt::format("must be at most {} for {} terms", most, expert->costs.size()));
  }
  return Lesson{*std::move(expert), *options};
}

absl::StatusOr<model::Task> ReadLearner(const v1::TransferRequest& request, const model::Task& expert) {
  if (!request.has_to()) return BadInput({.key = "to"}, "is missing");
  model::Correspondence correspondence{.replacements = {request.terms().begin(), request.terms().end()}};
  if (request.has_time_scale()) correspondence.time_scale = request.time_scale();
  absl::StatusOr<model::Task> learner = model::CarryGoal(wire::FromWire(request.learn().task().file()), expert,
                                                         wire::FromWire(request.to().file()), correspondence);
  if (!learner.ok()) return learner;
  absl::Status status =
      model::SetParameters(learner->plant, {request.parameters().begin(), request.parameters().end()});
  for (const auto& [name, value] : request.parameters()) learner->overridden.insert(name);
  status.Update(transfer::CheckPlants(expert.plant, learner->plant));
  if (!status.ok()) return status;
  return learner;
}

// Also writes what was learnt into `result`.
absl::StatusOr<learning::Learnt> Learn(const v1::LearnRequest& request, const Lesson& lesson, const RunContext& context,
                                       const Observer& observer, v1::JobResult& result) {
  const model::Plant& plant = lesson.expert.plant;
  absl::StatusOr<recording::Imported> imported = ReadRecordings(request.recordings(), &plant, Within(observer, 0, 0.1));
  if (!imported.ok()) return imported.status();
  const std::vector<recording::PlantTrial> trials = recording::ViewForPlant({&imported->recording, 1}, plant);
  imported->recording = {};

  for (const model::CostTerm& term : lesson.expert.costs) context.progress.add_terms(term.name);
  const auto listener = [&](const Vector& weights) {
    v1::Matrix& history = *context.progress.mutable_weights();
    history.mutable_values()->Add(weights.begin(), weights.end());
    history.set_rows(history.rows() + 1);
    history.set_columns(static_cast<int>(weights.size()));
  };
  absl::StatusOr<learning::Learnt> learnt =
      learning::Learn(lesson.expert, trials, lesson.options, context.compiler, Within(observer, 0.1, 1), listener);
  if (!learnt.ok()) return learnt;
  *result.mutable_learn() = wire::ToWire(lesson.expert, lesson.options, *learnt);
  *result.mutable_learn()->mutable_recordings() = wire::ToWire(imported->summary);
  result.mutable_timing()->set_solve_seconds(learnt->seconds);
  return learnt;
}

v1::PlanResult PlansOf(model::Task learner, const transfer::Transferred& transferred) {
  const std::vector<planning::Plan>& plans = transferred.planned.plans;
  learner.duration = transferred.durations[0];
  learner.steps = static_cast<int>(plans[0].controls.rows());
  v1::PlanResult result = wire::DescribeTask(learner);
  *result.mutable_options() = wire::ToWire(planning::PlanOptions());
  for (size_t i = 0; i < plans.size(); ++i) *result.add_plans() = wire::ToWire(plans[i], transferred.durations[i]);
  return result;
}

// Puts the result's executable plans in the comparison, in place of the plain ones that they were made from.
absl::Status AssessDelivered(const model::Task& learner, const v1::PlanResult& delivered, symbolic::Compiler& compiler,
                             transfer::Transferred& transferred) {
  const auto assessor = transfer::Assessor::Create(learner, transferred.joints, compiler);
  if (!assessor.ok()) return assessor.status();
  std::vector<transfer::Trial> trials;
  std::vector<planning::Plan> plans;
  for (const v1::Plan& message : delivered.plans()) {
    const planning::Plan& plan = plans.emplace_back(wire::Stored(message));
    trials.push_back({planning::ProblemFrom(learner, plan.states.row(0))});
    trials.back().problem.duration = message.duration();
  }
  transferred.comparison.transferred = assessor->Assess(trials, plans);
  transferred.comparison.transferred.note = "the cost includes that of being able to stop, which the others need not";
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<store::NewPart>> PrepareLearn(v1::JobRequest& request, const PrepareContext&) {
  if (const absl::StatusOr<Lesson> lesson = Read(request.learn()); !lesson.ok()) return lesson.status();
  return std::vector<store::NewPart>();
}

absl::StatusOr<v1::JobResult> RunLearn(const v1::JobRequest& request, const RunContext& context) {
  const absl::StatusOr<Lesson> lesson = Read(request.learn());
  if (!lesson.ok()) return lesson.status();
  v1::JobResult result;
  const absl::StatusOr<learning::Learnt> learnt = Learn(request.learn(), *lesson, context, context.observer, result);
  if (!learnt.ok()) return learnt.status();
  return result;
}

absl::StatusOr<model::Task> ReadLearner(const v1::TransferRequest& request) {
  const absl::StatusOr<Lesson> lesson = Read(request.learn());
  if (!lesson.ok()) return lesson.status();
  return ReadLearner(request, lesson->expert);
}

absl::StatusOr<std::vector<store::NewPart>> PrepareTransfer(v1::JobRequest& request, const PrepareContext&) {
  if (const auto learner = ReadLearner(request.transfer()); !learner.ok()) return learner.status();
  return std::vector<store::NewPart>();
}

absl::StatusOr<v1::JobResult> RunTransfer(const v1::JobRequest& request, const RunContext& context) {
  const v1::TransferRequest& asked = request.transfer();
  const absl::StatusOr<Lesson> lesson = Read(asked.learn());
  if (!lesson.ok()) return lesson.status();
  absl::StatusOr<model::Task> learner = ReadLearner(asked, lesson->expert);
  if (!learner.ok()) return learner.status();
  v1::JobResult result;
  const absl::StatusOr<learning::Learnt> learnt =
      Learn(asked.learn(), *lesson, context, Within(context.observer, 0, 0.5), result);
  if (!learnt.ok()) return learnt.status();
  const double planned_share = asked.executable() ? 0.6 : 1;
  absl::StatusOr<transfer::Transferred> transferred = transfer::Transfer(
      lesson->expert, *learnt, *learner, context.compiler, Within(context.observer, 0.5, planned_share));
  if (!transferred.ok()) return transferred.status();

  for (int i = 0; i < learnt->weights.size(); ++i) learner->costs[i].weight = learnt->weights[i];
  *result.mutable_plan() = PlansOf(*learner, *transferred);
  result.mutable_timing()->set_solve_seconds(learnt->seconds + transferred->planned.solve_seconds);
  result.mutable_timing()->set_check_seconds(transferred->planned.check_seconds);
  result.mutable_timing()->set_simulate_seconds(transferred->imitation_seconds);
  if (asked.executable()) {
    absl::Status status = MakeExecutable(*learner, transferred->planned.plans, {}, context.compiler,
                                         Within(context.observer, planned_share, 1), result);
    if (status.ok()) status = AssessDelivered(*learner, result.plan(), context.compiler, *transferred);
    if (!status.ok()) return status;
  }
  *result.mutable_transfer() = wire::ToWire(*transferred);
  result.mutable_transfer()->set_learner(asked.to().name());
  result.mutable_transfer()->set_learner_revision(asked.to().revision());
  return result;
}

absl::Status AddFinalWeights(store::Database& database, v1::Job& job) {
  if (job.state() != v1::Job::SUCCEEDED || (job.kind() != "learn" && job.kind() != "transfer")) return absl::OkStatus();
  // A result's first piece holds all that is not repeated.
  const absl::Status status = store::StreamResult(database, job.id(), v1::FULL, [&](const v1::JobEvent& event, bool) {
    const v1::LearnResult& result = event.result().learn();
    for (const v1::PlanResult::Term& term : result.expert().terms()) job.mutable_progress()->add_terms(term.name());
    *job.mutable_progress()->mutable_weights() = result.history();
    return false;
  });
  return absl::IsCancelled(status) ? absl::OkStatus() : status;
}

}  // namespace understudy::jobs

#include "jobs/evaluate_job.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "base/within.h"
#include "jobs/recordings.h"
#include "jobs/tasks.h"
#include "learning/evaluation.h"
#include "model/overrides.h"
#include "planning/plan_task.h"
#include "store/restrictions.h"
#include "store/results.h"
#include "wire/common.h"
#include "wire/planning.h"
#include "wire/recording.h"
#include "wire/stored.h"

namespace understudy::jobs {
namespace {

using learning::Movement;

constexpr int kMovementsDrawn = 20;
constexpr Eigen::Index kMostRowsDrawn = 2000;
constexpr size_t kMostBytesOfPlans = 64 << 20;
constexpr double kSameTerms = 1e-6;

// Those that converged, each with only its movement and terms. The others keep their place, but are empty.
absl::Status CopyPlans(store::Database& database, v1::EvaluateRequest& request) {
  v1::PlanResult& plans = *request.mutable_plans();
  size_t bytes = 0;
  const absl::Status status =
      store::StreamPieces(database, request.plan_job(), v1::FULL, [&](const v1::JobResult& piece) {
        plans.mutable_terms()->MergeFrom(piece.plan().terms());
        for (const v1::Plan& plan : piece.plan().plans()) {
          v1::Plan& kept = *plans.add_plans();
          if (!plan.converged()) continue;
          kept.set_converged(true);
          kept.set_duration(plan.duration());
          *kept.mutable_terms() = plan.terms();
          *kept.mutable_states() = plan.states();
          *kept.mutable_controls() = plan.controls();
          bytes += kept.ByteSizeLong();
        }
        return bytes <= kMostBytesOfPlans;
      });
  if (bytes > kMostBytesOfPlans)
    return BadInput({.key = "--plan"}, "that job has over 64 MiB of plans; plan fewer starts");
  if (!status.ok() || bytes > 0) return status;
  return BadInput({.key = "--plan"}, fmt::format("job {} has no plan that converged", request.plan_job()));
}

absl::Status AdoptJob(v1::EvaluateRequest& request, const PrepareContext& context) {
  const absl::StatusOr<v1::Job> job =
      context.reader.database.Read([&](store::Connection& sql) -> absl::StatusOr<v1::Job> {
        const absl::Status open = store::CheckJobIsOpen(sql, request.plan_job(), context.reader.name);
        if (!open.ok()) return open;
        return store::GetJobWithRequest(sql, request.plan_job());
      });
  if (!job.ok()) return job.status();
  const v1::JobRequest& planned = job->request();
  if (!planned.has_plan() && !planned.has_transfer()) {
    return BadInput({.key = "--plan"}, fmt::format("job {} is a {} job, not plan or transfer", job->id(), job->kind()));
  }
  if (absl::Status status = CopyPlans(context.reader.database, request); !status.ok()) return status;
  v1::Task& task = *request.mutable_task();
  *task.mutable_plant() = planned.has_plan() ? planned.plan().task().plant() : planned.transfer().to();
  // Inserting leaves the request's own values as they are.
  const auto& parameters = planned.has_plan() ? planned.plan().task().parameters() : planned.transfer().parameters();
  task.mutable_parameters()->insert(parameters.begin(), parameters.end());
  for (const v1::PlanResult::Term& term : request.plans().terms())
    task.mutable_weights()->insert({term.name(), term.weight()});
  return absl::OkStatus();
}

// With a job, the file's starts may be those of another plant.
absl::StatusOr<model::Task> ReadScoredTask(const v1::EvaluateRequest& request) {
  if (request.plan_job() == 0) return ReadTask(request.task());
  absl::StatusOr<model::Task> task = ReadGoal(request.task());
  if (!task.ok()) return task;
  const auto& terms = request.plans().terms();
  if (!std::ranges::equal(task->costs, terms, {}, &model::CostTerm::name, &v1::PlanResult::Term::name)) {
    return BadInput({task->file, 0, "costs"}, fmt::format("these are not the terms of job {}", request.plan_job()));
  }
  const auto& weights = request.task().weights();
  if (absl::Status status = model::SetWeights(*task, {weights.begin(), weights.end()}); !status.ok()) return status;
  return task;
}

// A robot's stream records the wait for its plan to begin, which is left out.
std::vector<Movement> MovementsOf(const recording::Recording& recording, const model::Plant& plant) {
  const recording::Column* reasons = recording.Find("assist.reason");
  const auto waits = [&](size_t row) {
    return reasons != nullptr && !reasons->words.empty() && !std::isnan(reasons->values[row]) &&
           reasons->words[static_cast<size_t>(reasons->values[row])] == "no_input";
  };
  std::vector<Movement> movements;
  for (const recording::PlantTrial& trial : recording::ViewForPlant({&recording, 1}, plant)) {
    const recording::Trial& rows = recording.trials[movements.size()];
    Eigen::Index first = 0;
    while (first + 1 < rows.rows() && waits(rows.begin + first)) ++first;
    movements.push_back(learning::MovementOf(trial, first));
  }
  return movements;
}

// Each state is measured in the range that the plans cover. One that was not recorded does not count.
int NearestPlan(const Movement& run, const v1::PlanResult& plans) {
  const auto first = std::ranges::find_if(plans.plans(), &v1::Plan::converged);
  const Matrix states = wire::Stored(first->states());
  const Vector ranges = (states.colwise().maxCoeff() - states.colwise().minCoeff()).transpose();
  int nearest = 0;
  double least = model::kUnlimited;
  for (int index = 0; index < plans.plans_size(); ++index) {
    if (!plans.plans(index).converged()) continue;
    double distance = 0;
    for (int i = 0; i < ranges.size(); ++i) {
      const double error = (run.states(0, i) - plans.plans(index).states().values(i)) / (ranges[i] > 0 ? ranges[i] : 1);
      if (!std::isnan(error)) distance += error * error;
    }
    if (distance < least || !plans.plans(nearest).converged()) std::tie(least, nearest) = std::pair(distance, index);
  }
  return nearest;
}

absl::StatusOr<v1::PlanResult> PlanFromEach(std::span<const Movement> runs, model::Task task,
                                            const RunContext& context) {
  Matrix starts = model::InitialState(task.plant).transpose().replicate(std::ssize(runs), 1);
  for (int row = 0; row < starts.rows(); ++row) {
    for (int i = 0; i < starts.cols(); ++i) {
      const double value = runs[row].states(0, i);
      if (!std::isnan(value)) starts(row, i) = std::clamp(value, task.plant.states[i].min, task.plant.states[i].max);
    }
  }
  if (absl::Status status = model::SetStarts(task, std::move(starts)); !status.ok()) return status;
  const auto planned = planning::PlanTask(task, {}, {}, context.compiler, Within(context.observer, 0.2, 0.9));
  if (!planned.ok()) return planned.status();
  v1::PlanResult plans;
  for (const planning::Plan& plan : planned->plans) *plans.add_plans() = wire::ToWire(plan, task.duration);
  return plans;
}

v1::Matrix RowsToDraw(const Movement& movement) {
  const Eigen::Index last = movement.times.size() - 1;
  const Eigen::Index rows = std::min(last + 1, kMostRowsDrawn);
  Matrix drawn(rows, 1 + movement.states.cols() + movement.controls.cols());
  for (Eigen::Index row = 0; row < rows; ++row) {
    const Eigen::Index k = row * last / (rows - 1);
    drawn(row, 0) = movement.times[k];
    drawn.row(row).segment(1, movement.states.cols()) = movement.states.row(k);
    drawn.row(row).tail(movement.controls.cols()) = movement.controls.row(std::min(k, last - 1));
  }
  return wire::ToWire(drawn);
}

absl::Status WriteScore(const learning::Scorer& scorer, const Movement& movement, bool drawn,
                        v1::EvaluateResult::Score& message) {
  const absl::StatusOr<learning::Score> score = scorer(movement);
  if (!score.ok()) return score.status();
  message.set_cost(score->cost);
  message.mutable_terms()->Assign(score->terms.begin(), score->terms.end());
  *message.mutable_violation() = wire::ToWire(score->violation);
  const std::span<const double> end = RowOf(movement.states, movement.states.rows() - 1);
  message.mutable_final_state()->Assign(end.begin(), end.end());
  if (drawn) *message.mutable_rows() = RowsToDraw(movement);
  return absl::OkStatus();
}

absl::Status Compare(const learning::Scorer& scorer, const Movement& whole, const v1::Plan& plan,
                     v1::EvaluateResult& result) {
  const absl::StatusOr<Movement> executed = learning::Beginning(whole, plan.duration());
  if (!executed.ok()) return executed.status();
  const bool drawn = result.runs_size() < kMovementsDrawn;
  v1::EvaluateResult::Run& run = *result.add_runs();
  run.set_name(whole.name);
  absl::Status status = WriteScore(scorer, *executed, drawn, *run.mutable_executed());
  if (!status.ok() || !plan.converged()) return status;
  const Movement planned =
      learning::MovementOf(wire::Stored(plan.states()), wire::Stored(plan.controls()), plan.duration());
  const Vector errors = learning::TrackingErrors(*executed, planned);
  run.mutable_errors()->Assign(errors.begin(), errors.end());
  status = WriteScore(scorer, planned, drawn, *run.mutable_planned());
  if (status.ok() && result.plan_job() != 0 && result.warnings().empty() &&
      !wire::Stored(run.planned().terms()).isApprox(wire::Stored(plan.terms()), kSameTerms)) {
    result.add_warnings(fmt::format(
        "job {} was planned for other expressions or parameters, so its plans are not the best for this task",
        result.plan_job()));
  }
  return status;
}

absl::Status AddDemonstrations(const v1::RecordingSet& set, const model::Plant& plant, const Observer& observer,
                               v1::EvaluateResult& result) {
  const absl::StatusOr<recording::Imported> imported = ReadRecordings(set, &plant, observer);
  if (!imported.ok()) return imported.status();
  for (const Movement& movement : MovementsOf(imported->recording, plant)) {
    if (result.demonstrations_size() == kMovementsDrawn) break;
    if (movement.times.size() > 1) *result.add_demonstrations() = RowsToDraw(movement);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<store::NewPart>> PrepareEvaluate(v1::JobRequest& request, const PrepareContext& context) {
  v1::EvaluateRequest& evaluate = *request.mutable_evaluate();
  if (!evaluate.has_task()) return BadInput({.key = "task"}, "is missing");
  if (!evaluate.has_recordings()) return BadInput({.key = "recordings"}, "is missing");
  evaluate.clear_plans();
  if (evaluate.plan_job() != 0) {
    if (absl::Status status = AdoptJob(evaluate, context); !status.ok()) return status;
  }
  if (const absl::StatusOr<model::Task> task = ReadScoredTask(evaluate); !task.ok()) return task.status();
  return std::vector<store::NewPart>();
}

absl::StatusOr<v1::JobResult> RunEvaluate(const v1::JobRequest& job, const RunContext& context) {
  const v1::EvaluateRequest& request = job.evaluate();
  const absl::StatusOr<model::Task> task = ReadScoredTask(request);
  if (!task.ok()) return task.status();
  const auto imported = ReadRecordings(request.recordings(), &task->plant, Within(context.observer, 0, 0.2));
  if (!imported.ok()) return imported.status();
  const std::vector<Movement> runs = MovementsOf(imported->recording, task->plant);
  const bool of_job = request.plan_job() != 0;
  const absl::StatusOr<v1::PlanResult> plans = of_job ? request.plans() : PlanFromEach(runs, *task, context);
  if (!plans.ok()) return plans.status();

  v1::JobResult whole;
  v1::EvaluateResult& result = *whole.mutable_evaluate();
  *result.mutable_task() = wire::DescribeTask(*task);
  *result.mutable_recordings() = wire::ToWire(imported->summary);
  result.set_plan_job(request.plan_job());
  const learning::Scorer scorer(*task);
  for (int number = 0; number < runs.size(); ++number) {
    const int index = of_job ? NearestPlan(runs[number], *plans) : number;
    if (absl::Status status = Compare(scorer, runs[number], plans->plans(index), result); !status.ok()) return status;
    if (of_job) result.mutable_runs(number)->set_plan(index);
  }
  if (request.has_demonstrations()) {
    absl::Status status =
        AddDemonstrations(request.demonstrations(), task->plant, Within(context.observer, 0.9, 1), result);
    if (!status.ok()) return status;
  }
  return whole;
}

}  // namespace understudy::jobs

#include "jobs/executables.h"

#include <fmt/format.h>

#include <optional>
#include <utility>

#include "base/stopwatch.h"
#include "jobs/learning_jobs.h"
#include "jobs/tasks.h"
#include "store/results.h"
#include "wire/execution.h"
#include "wire/planning.h"

namespace understudy::jobs {
namespace {

// A transfer's plans each have their own length, so the task is fitted to the plan.
planning::Problem Pose(const v1::Plan& plan, model::Task& task) {
  task.duration = plan.duration();
  task.steps = plan.controls().rows();
  return planning::ProblemFrom(task, Vector::Map(plan.states().values().data(), plan.states().columns()));
}

// The result's terms, and that one plan if there is one. Holds only one piece in memory.
absl::StatusOr<v1::PlanResult> ReadPlan(store::Database& database, int64_t job, int index) {
  v1::PlanResult found;
  int seen = 0;
  const absl::Status status = store::StreamPieces(database, job, v1::FULL, [&](const v1::JobResult& piece) {
    found.mutable_terms()->MergeFrom(piece.plan().terms());
    for (const v1::Plan& plan : piece.plan().plans()) {
      if (seen++ == index) *found.add_plans() = plan;
    }
    return found.plans().empty();
  });
  if (!found.plans().empty()) return found;
  if (!status.ok()) return status;
  return BadInput({.key = "index"},
                  fmt::format("job {} has {} plans, counted from 0, so no plan {}", job, seen, index));
}

}  // namespace

absl::Status MakeExecutable(const model::Task& task, std::span<const planning::Plan> plain,
                            const planning::PlanOptions& options, symbolic::Compiler& compiler,
                            const Observer& observer, v1::JobResult& result) {
  const Stopwatch stopwatch;
  const double compiled_before = compiler.statistics().seconds;
  model::Task posed = task;
  planning::PlanOptions each = options;
  each.time_budget = std::max(options.time_budget / std::ssize(plain), absl::Nanoseconds(1));
  for (int i = 0; i < plain.size(); ++i) {
    v1::Plan& message = *result.mutable_plan()->mutable_plans(i);
    const planning::Problem problem = Pose(message, posed);
    const Observer counted = [&](const Progress&) {
      return !observer || observer({1.0 * i, static_cast<double>(plain.size()), "stopping"});
    };
    const absl::StatusOr<execution::PlannedExecution> execution =
        execution::PlanExecution(posed, problem, plain[i], each, compiler, counted);
    if (execution.ok()) {
      message = wire::ToWire(execution->movement, posed.duration);
      *message.mutable_executable() = wire::ToWire(*execution, plain[i]);
    } else if (absl::IsFailedPrecondition(execution.status())) {
      message.set_converged(false);
      message.set_message(std::string(execution.status().message()));
      message.mutable_executable()->set_refusal(message.message());
    } else {
      return execution.status();
    }
  }
  const double seconds = stopwatch.Seconds() - (compiler.statistics().seconds - compiled_before);
  result.mutable_timing()->set_check_seconds(result.timing().check_seconds() + seconds);
  return absl::OkStatus();
}

absl::StatusOr<StoredPlan> LoadPlan(store::Database& database, int64_t job, int index) {
  absl::StatusOr<v1::PlanResult> result = ReadPlan(database, job, index);
  if (!result.ok()) return result.status();
  const absl::StatusOr<v1::Job> row =
      database.Read([&](store::Connection& sql) { return store::GetJobWithRequest(sql, job); });
  if (!row.ok()) return row.status();
  const v1::JobRequest& request = row->request();
  const v1::Task& planned = request.has_simulate() ? request.simulate().plan().task() : request.plan().task();
  absl::StatusOr<model::Task> task = request.has_transfer() ? ReadLearner(request.transfer()) : ReadTask(planned);
  if (!task.ok()) return task.status();
  for (int i = 0; i < result->terms_size(); ++i) task->costs[i].weight = result->terms(i).weight();
  return StoredPlan{std::move(*result->mutable_plans(0)), *std::move(task),
                    request.has_transfer() ? request.transfer().to() : planned.plant()};
}

absl::StatusOr<StoredExecutable> LoadExecutable(store::Database& database, int64_t job, int index) {
  absl::StatusOr<StoredPlan> stored = LoadPlan(database, job, index);
  if (!stored.ok()) return stored.status();
  const v1::Plan& plan = stored->plan;
  if (!plan.has_executable()) {
    return absl::FailedPreconditionError(
        fmt::format("the plans of job {} are not known to stop; plan again with --executable", job));
  }
  if (!plan.executable().refusal().empty()) {
    return absl::FailedPreconditionError(
        fmt::format("plan {} of job {} must not run: {}", index, job, plan.executable().refusal()));
  }
  planning::Problem problem = Pose(plan, stored->task);
  return StoredExecutable{plan.executable(),
                          std::make_shared<const execution::ExecutablePlan>(wire::Stored(plan.executable())),
                          std::move(stored->task), std::move(problem), std::move(stored->plant)};
}

}  // namespace understudy::jobs

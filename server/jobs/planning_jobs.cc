#include "jobs/planning_jobs.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/stopwatch.h"
#include "base/within.h"
#include "jobs/executables.h"
#include "jobs/tasks.h"
#include "model/limits.h"
#include "planning/plan_task.h"
#include "simulation/rollouts.h"
#include "store/restrictions.h"
#include "store/results.h"
#include "wire/common.h"
#include "wire/planning.h"

namespace understudy::jobs {
namespace {

// A part's arrays hold at most this many numbers (16 MiB), unless one start alone has more.
constexpr int64_t kNumbersInPart = 2 << 20;
// Fewer starts than this leave SIMD lanes idle for too much of the time to be worth another worker.
constexpr int64_t kLeastStartsToShare = 32;
// Planning a start costs about as much as this many roll-outs.
constexpr int64_t kRolloutsInPlan = 50;
// For progress: the share of the work on executable plans that goes into the plain ones.
constexpr double kPlainShare = 0.1;
// An executable plan is as large as a plain one with this many kept roll-outs at most, and as much work as this many.
constexpr simulation::RolloutOptions kLikeExecutable = {.rollouts = 1000, .keep = 20};

struct Inputs {
  model::Task task;
  planning::PlanOptions options;
  std::vector<Matrix> warm_starts;
};

absl::StatusOr<Inputs> Read(const v1::PlanRequest& request) {
  if (!request.has_task()) return BadInput({.key = "task"}, "is missing");
  absl::StatusOr<model::Task> task = ReadTask(request.task());
  if (!task.ok()) return task.status();
  const absl::StatusOr<planning::PlanOptions> options = wire::FromWire(request.options());
  if (!options.ok()) return options.status();
  Inputs inputs{.task = *std::move(task), .options = *options};
  for (const v1::Matrix& controls : request.warm_start().controls()) {
    absl::StatusOr<Matrix> matrix = wire::FromWire(controls, "warm_start.controls");
    if (!matrix.ok()) return matrix.status();
    inputs.warm_starts.push_back(*std::move(matrix));
  }
  if (absl::Status status = planning::CheckRequest(inputs.task, *options, inputs.warm_starts); !status.ok()) {
    return status;
  }
  return inputs;
}

absl::Status CopyControlsOfJob(const PrepareContext& context, v1::WarmStart& warm_start) {
  if (!warm_start.controls().empty()) return BadInput({.key = "warm_start"}, "give `controls` or `job`, not both");
  absl::Status status = context.reader.database.Read(
      [&](store::Connection& sql) { return store::CheckJobIsOpen(sql, warm_start.job(), context.reader.name); });
  if (!status.ok()) return status;
  status = store::StreamPieces(context.reader.database, warm_start.job(), v1::FULL, [&](const v1::JobResult& piece) {
    for (const v1::Plan& plan : piece.plan().plans()) *warm_start.add_controls() = plan.controls();
    return true;
  });
  if (!status.ok()) return status;
  if (warm_start.controls().empty()) return BadInput({.key = "warm_start.job"}, "that job's result holds no plans");
  warm_start.clear_job();
  return absl::OkStatus();
}

// Checks a request, and writes into it the warm starts and default options that it will run with.
absl::StatusOr<Inputs> Complete(v1::PlanRequest& request, const PrepareContext& context) {
  if (request.warm_start().job() != 0) {
    if (absl::Status status = CopyControlsOfJob(context, *request.mutable_warm_start()); !status.ok()) return status;
  }
  absl::StatusOr<Inputs> inputs = Read(request);
  if (inputs.ok()) *request.mutable_options() = wire::ToWire(inputs->options);
  return inputs;
}

// The numbers in one start's result, with `kept` roll-outs.
int64_t NumbersInStart(const model::Task& task, int64_t kept) {
  const int64_t states = std::ssize(task.plant.states);
  const int64_t controls = std::ssize(task.plant.controls);
  const int64_t columns = states + controls + std::ssize(task.plant.outputs);
  return (task.steps + 1) * ((1 + kept) * columns + controls * states);
}

// `wrap` makes the request of a part from that of its plans.
std::vector<store::NewPart> Split(const v1::PlanRequest& request, const Inputs& inputs,
                                  const simulation::RolloutOptions& rollouts, int workers,
                                  absl::FunctionRef<v1::JobRequest(const v1::PlanRequest&)> wrap) {
  const int64_t starts = inputs.task.starts.rows();
  const int64_t most = std::max<int64_t>(1, kNumbersInPart / NumbersInStart(inputs.task, rollouts.keep));
  const int64_t least = std::max<int64_t>(1, kLeastStartsToShare / (1 + rollouts.rollouts / kRolloutsInPlan));
  const int64_t count = std::max((starts + most - 1) / most, std::min<int64_t>(workers, starts / least));
  if (count == 1) return {};

  v1::PlanRequest share = request;
  share.mutable_task()->clear_start_columns();
  std::vector<store::NewPart> parts;
  for (int64_t i = 0; i < count; ++i) {
    const int64_t first = starts * i / count;
    const int64_t size = starts * (i + 1) / count - first;
    *share.mutable_task()->mutable_starts() = wire::ToWire(Matrix(inputs.task.starts.middleRows(first, size)));
    if (const auto& all = request.warm_start().controls(); all.size() > 1) {
      share.mutable_warm_start()->mutable_controls()->Assign(all.begin() + first, all.begin() + first + size);
    }
    parts.push_back({.request = wrap(share).SerializeAsString(), .first_item = first});
  }
  return parts;
}

planning::PlanOptions OptionsOfPart(const Inputs& inputs, const RunContext& context) {
  planning::PlanOptions options = inputs.options;
  options.time_budget = std::max(options.time_budget / context.part.count, absl::Nanoseconds(1));
  return options;
}

absl::StatusOr<planning::PlannedTask> Plan(const Inputs& inputs, const RunContext& context, const Observer& observer) {
  return planning::PlanTask(inputs.task, OptionsOfPart(inputs, context), inputs.warm_starts, context.compiler,
                            observer);
}

v1::JobResult Report(const Inputs& inputs, const planning::PlannedTask& planned, const RunContext& context) {
  v1::JobResult result;
  if (context.part.first_item == 0) *result.mutable_plan() = wire::DescribeTask(inputs.task);
  *result.mutable_plan()->mutable_options() = wire::ToWire(inputs.options);
  for (const planning::Plan& plan : planned.plans) {
    *result.mutable_plan()->add_plans() = wire::ToWire(plan, inputs.task.duration);
  }
  result.mutable_timing()->set_solve_seconds(planned.solve_seconds);
  result.mutable_timing()->set_check_seconds(planned.check_seconds);
  return result;
}

}  // namespace

absl::StatusOr<std::vector<store::NewPart>> PreparePlan(v1::JobRequest& request, const PrepareContext& context) {
  const absl::StatusOr<Inputs> inputs = Complete(*request.mutable_plan(), context);
  if (!inputs.ok()) return inputs.status();
  const simulation::RolloutOptions like =
      request.plan().executable() ? kLikeExecutable : simulation::RolloutOptions{.rollouts = 0};
  if (like.keep > 0 &&
      NumbersInStart(inputs->task, like.keep) > model::kMaxResultNumbers / inputs->task.starts.rows()) {
    return BadInput({.key = "executable"},
                    fmt::format("the result could be over the limit of {} numbers; give fewer starts or steps",
                                model::kMaxResultNumbers));
  }
  return Split(request.plan(), *inputs, like, context.workers, [](const v1::PlanRequest& share) {
    v1::JobRequest part;
    *part.mutable_plan() = share;
    return part;
  });
}

absl::StatusOr<v1::JobResult> RunPlan(const v1::JobRequest& request, const RunContext& context) {
  const absl::StatusOr<Inputs> inputs = Read(request.plan());
  if (!inputs.ok()) return inputs.status();
  const bool executable = request.plan().executable();
  const absl::StatusOr<planning::PlannedTask> planned =
      Plan(*inputs, context, Within(context.observer, 0, executable ? kPlainShare : 1));
  if (!planned.ok()) return planned.status();
  v1::JobResult result = Report(*inputs, *planned, context);
  if (!executable) return result;
  const absl::Status status = MakeExecutable(inputs->task, planned->plans, OptionsOfPart(*inputs, context),
                                             context.compiler, Within(context.observer, kPlainShare, 1), result);
  if (!status.ok()) return status;
  return result;
}

absl::StatusOr<std::vector<store::NewPart>> PrepareSimulate(v1::JobRequest& request, const PrepareContext& context) {
  v1::SimulateRequest& simulate = *request.mutable_simulate();
  if (simulate.plan().executable()) return BadInput({.key = "executable"}, "is for `plan`, not for `simulate`");
  const absl::StatusOr<Inputs> inputs = Complete(*simulate.mutable_plan(), context);
  if (!inputs.ok()) return inputs.status();
  const simulation::RolloutOptions options = wire::FromWire(simulate.options());
  if (absl::Status status = simulation::CheckOptions(options); !status.ok()) return status;
  if (NumbersInStart(inputs->task, options.keep) > model::kMaxResultNumbers / inputs->task.starts.rows()) {
    return BadInput({.key = "keep"},
                    fmt::format("the result would be over the limit of {} numbers; keep fewer roll-outs",
                                model::kMaxResultNumbers));
  }
  *simulate.mutable_options() = wire::ToWire(options);
  return Split(simulate.plan(), *inputs, options, context.workers, [&](const v1::PlanRequest& share) {
    v1::JobRequest part;
    *part.mutable_simulate()->mutable_plan() = share;
    *part.mutable_simulate()->mutable_options() = simulate.options();
    return part;
  });
}

absl::StatusOr<v1::JobResult> RunSimulate(const v1::JobRequest& request, const RunContext& context) {
  const absl::StatusOr<Inputs> inputs = Read(request.simulate().plan());
  if (!inputs.ok()) return inputs.status();
  simulation::RolloutOptions options = wire::FromWire(request.simulate().options());
  options.first_start = static_cast<int>(context.part.first_item);
  const double planning_share = double{kRolloutsInPlan} / static_cast<double>(kRolloutsInPlan + options.rollouts);
  const absl::StatusOr<planning::PlannedTask> planned =
      Plan(*inputs, context, Within(context.observer, 0, planning_share));
  if (!planned.ok()) return planned.status();

  const double compiled_before = context.compiler.statistics().seconds;
  const Stopwatch stopwatch;
  const absl::StatusOr<std::vector<simulation::RolloutSummary>> summaries = simulation::SimulatePlans(
      inputs->task, planned->plans, options, context.compiler, Within(context.observer, planning_share, 1));
  if (!summaries.ok()) return summaries.status();
  const double seconds = stopwatch.Seconds() - (context.compiler.statistics().seconds - compiled_before);

  v1::JobResult result = Report(*inputs, *planned, context);
  result.mutable_timing()->set_simulate_seconds(seconds);
  *result.mutable_simulate()->mutable_options() = wire::ToWire(options);
  for (const simulation::RolloutSummary& summary : *summaries) {
    *result.mutable_simulate()->add_summaries() = wire::ToWire(summary);
  }
  return result;
}

}  // namespace understudy::jobs

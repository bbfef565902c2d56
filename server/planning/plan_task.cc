#include "planning/plan_task.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/stopwatch.h"
#include "planning/explain.h"
#include "planning/explore.h"
#include "planning/measure.h"
#include "planning/refine.h"
#include "planning/solver.h"

namespace understudy::planning {
namespace {

constexpr int kMostIterations = 100'000;
constexpr int kMostGuesses = 1000;

absl::Status CheckWarmStarts(const model::Task& task, std::span<const Matrix> warm_starts) {
  const Place place{.key = "warm start"};
  if (warm_starts.size() > 1 && warm_starts.size() != task.starts.rows()) {
    return BadInput(place, fmt::format("there are {} for {} starts; give one for all, or one for each",
                                       warm_starts.size(), task.starts.rows()));
  }
  for (const Matrix& controls : warm_starts) {
    if (controls.rows() != task.steps || controls.cols() != task.plant.controls.size()) {
      return BadInput(place, fmt::format("it has {} steps of {} controls, but the task has {} of {}", controls.rows(),
                                         controls.cols(), task.steps, task.plant.controls.size()));
    }
    if (!controls.allFinite()) return BadInput(place, "it holds a number that is not finite");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckRequest(const model::Task& task, const PlanOptions& options, std::span<const Matrix> warm_starts) {
  if (!(options.tolerance > 0 && options.tolerance <= 1)) {
    return BadInput({.key = "tolerance"}, fmt::format("must be above 0 and at most 1, not {}", options.tolerance));
  }
  if (options.max_iterations < 1 || options.max_iterations > kMostIterations) {
    return BadInput({.key = "max_iterations"},
                    fmt::format("must be from 1 to {}, not {}", kMostIterations, options.max_iterations));
  }
  if (options.guesses < 0 || options.guesses > kMostGuesses) {
    return BadInput({.key = "guesses"}, fmt::format("must be from 1 to {}, not {}", kMostGuesses, options.guesses));
  }
  if (options.time_budget <= absl::ZeroDuration()) return BadInput({.key = "time_budget"}, "must be above zero");
  return CheckWarmStarts(task, warm_starts);
}

absl::StatusOr<PlannedTask> PlanTask(const model::Task& task, const PlanOptions& options,
                                     std::span<const Matrix> warm_starts, symbolic::Compiler& compiler,
                                     const Observer& observer) {
  if (absl::Status status = CheckRequest(task, options, warm_starts); !status.ok()) return status;
  std::vector<Problem> problems = ProblemsOf(task);
  for (size_t i = 0; i < problems.size() && !warm_starts.empty(); ++i) {
    problems[i].guess = warm_starts[i % warm_starts.size()];
    problems[i].guess_is_close = true;
  }
  return PlanProblems(task, problems, options, compiler, observer);
}

absl::StatusOr<PlannedTask> PlanProblems(const model::Task& task, std::span<const Problem> problems,
                                         const PlanOptions& options, symbolic::Compiler& compiler,
                                         const Observer& observer) {
  const auto total = static_cast<double>(problems.size());
  const auto cancelled = [&](double done, std::string_view stage) {
    return observer && !observer({done, total, stage});
  };
  if (cancelled(0, "compiling")) return absl::CancelledError("cancelled");
  PlannedTask result;
  const double compiled_before = compiler.statistics().seconds;
  const auto program = CompileIlqg(task, compiler);
  if (!program.ok()) return program.status();
  const absl::StatusOr<Measurer> measurer = Measurer::Create(task, compiler);
  if (!measurer.ok()) return measurer.status();
  const absl::StatusOr<Refiner> refiner = Refiner::Create(task, compiler);
  if (!refiner.ok()) return refiner.status();
  result.compile_seconds = compiler.statistics().seconds - compiled_before;

  Solver solver(*program, task);
  const Stopwatch solving;
  absl::StatusOr<std::vector<Plan>> plans = SolveAndExplore(solver, task, problems, options, observer);
  result.solve_seconds = solving.Seconds();
  if (!plans.ok()) return plans.status();
  result.plans = *std::move(plans);

  const Stopwatch checking;
  Explainer explainer(task);
  for (size_t first = 0; first < problems.size(); first += refiner->group_size()) {
    if (cancelled(total, "checking")) return absl::CancelledError("cancelled");
    const size_t count = std::min(refiner->group_size(), problems.size() - first);
    refiner->Refine(problems.subspan(first, count), std::span(result.plans).subspan(first, count));
    for (size_t i = first; i < first + count; ++i) {
      Plan& plan = result.plans[i];
      auto [outputs, violation] = measurer->Measure(problems[i], plan.states, plan.controls);
      plan.outputs = std::move(outputs);
      plan.violation = std::move(violation);
      plan.message = explainer.Explain(problems[i], plan);
    }
  }
  result.check_seconds = checking.Seconds();
  return result;
}

}  // namespace understudy::planning

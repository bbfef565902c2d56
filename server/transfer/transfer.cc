#include "transfer/transfer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/names.h"
#include "base/stopwatch.h"
#include "base/within.h"
#include "learning/groups.h"
#include "model/carry.h"
#include "model/limits.h"
#include "model/overrides.h"
#include "model/scope.h"
#include "planning/solver.h"
#include "recording/units.h"
#include "transfer/assessor.h"
#include "transfer/imitation.h"

namespace understudy::transfer {
namespace {

using planning::Plan;
using planning::Problem;

// The pairing of controls is chosen on at most this many demonstrations.
constexpr size_t kMostAuditioned = 16;

// Where the recordings lack some states, only the reproductions tell the whole movement.
std::vector<Movement> MovementsOf(const learning::Learnt& learnt) {
  std::vector<Movement> movements;
  const bool known = learnt.demonstrations.states_known;
  for (const learning::Demonstration& trial : learnt.demonstrations.trials) {
    const Plan& plan = learnt.reproductions[movements.size()];
    movements.push_back({trial.duration, known ? trial.states : plan.states, known ? trial.controls : plan.controls});
  }
  return movements;
}

absl::StatusOr<std::vector<Trial>> TrialsFor(const model::Task& expert, const learning::Learnt& learnt,
                                             const model::Task& learner) {
  const double time_scale = learner.duration / expert.duration;
  model::Task longest = learner;
  longest.steps = 0;
  std::vector<Trial> trials;
  for (const learning::Demonstration& demonstration : learnt.demonstrations.trials) {
    Vector start(learner.plant.states.size());
    for (int i = 0; i < start.size(); ++i) {
      const int shared = IndexOf(expert.plant.states, learner.plant.states[i].name);
      start[i] = shared < 0 ? NAN : learnt.reproductions[trials.size()].states(0, shared);
    }
    model::CompleteStart(learner.plant, {start.data(), learner.plant.states.size()});
    for (int i = 0; i < start.size(); ++i) {
      if (const std::string fault = model::RangeFault(learner.plant.states[i], start[i]); !fault.empty()) {
        return BadInput({},
                        fmt::format("{} cannot start as {} does: {}", learner.plant.name, demonstration.name, fault));
      }
    }
    Trial& trial = trials.emplace_back(
        Trial{planning::ProblemFrom(learner, start), model::ScaledSteps(demonstration.steps(), time_scale)});
    trial.problem.weights = learnt.weights;
    trial.problem.duration = demonstration.duration * time_scale;
    longest.steps = std::max(longest.steps, trial.steps);
  }
  if (longest.steps > model::kMaxSteps) {
    return BadInput({}, fmt::format("a plan needs {} steps, over the limit of {}", longest.steps, model::kMaxSteps));
  }
  if (const std::string fault = model::ResultSizeFault(longest, trials.size()); !fault.empty())
    return BadInput({}, fault);
  return trials;
}

// Calls `solve` with the task at each number of steps that trials have, and returns the plans in the trials' order.
learning::Plans InGroups(model::Task task, std::span<const Trial> trials,
                         absl::FunctionRef<learning::Plans(const model::Task&, std::span<const Problem>)> solve) {
  std::vector<Problem> problems;
  std::vector<int> steps;
  for (const Trial& trial : trials) {
    problems.push_back(trial.problem);
    steps.push_back(trial.steps);
  }
  return learning::SolveInGroups(problems, steps, [&](int length, std::span<const Problem> equal) {
    task.steps = length;
    return solve(task, equal);
  });
}

absl::StatusOr<planning::PlannedTask> PlanAll(const model::Task& learner, std::span<const Trial> trials,
                                              symbolic::Compiler& compiler, const Observer& observer) {
  planning::PlannedTask all;
  double done = 0;
  const Observer counted = [&](const Progress& progress) {
    return !observer || observer({done + progress.done, 1.0 * std::ssize(trials), progress.stage});
  };
  const auto solve = [&](const model::Task& task,
                         std::span<const Problem> problems) -> absl::StatusOr<std::vector<Plan>> {
    absl::StatusOr<planning::PlannedTask> planned = planning::PlanProblems(task, problems, {}, compiler, counted);
    if (!planned.ok()) return planned.status();
    done += static_cast<double>(problems.size());
    all.compile_seconds += planned->compile_seconds;
    all.solve_seconds += planned->solve_seconds;
    all.check_seconds += planned->check_seconds;
    return std::move(planned->plans);
  };
  absl::StatusOr<std::vector<Plan>> plans = InGroups(learner, trials, solve);
  if (!plans.ok()) return plans.status();
  all.plans = *std::move(plans);
  return all;
}

Approach AssessExpert(const Assessor& body, const model::Task& expert, const learning::Learnt& learnt) {
  const bool known = learnt.demonstrations.states_known;
  std::vector<Trial> trials;
  std::vector<Plan> plans;
  for (const Movement& movement : MovementsOf(learnt)) {
    const size_t i = plans.size();
    Problem& problem = trials.emplace_back(Trial{planning::ProblemFrom(expert, movement.states.row(0))}).problem;
    problem.weights = learnt.weights;
    problem.duration = movement.duration;
    plans.push_back({.states = movement.states,
                     .controls = movement.controls,
                     .terms = known ? learnt.demonstrations.trials[i].terms : learnt.reproductions[i].terms});
  }
  Approach approach = body.Assess(trials, plans);
  if (!known) approach.note = "as reproduced, since the recordings lack some states";
  return approach;
}

// Applies commands open loop. `commands(i)` are those for trial i, on the expert's steps.
std::vector<Plan> Replay(const std::shared_ptr<const symbolic::Program>& program, const model::Task& learner,
                         std::span<const Trial> trials, const std::function<Matrix(size_t)>& commands) {
  std::vector<Trial> commanded(trials.begin(), trials.end());
  for (size_t i = 0; i < trials.size(); ++i) commanded[i].problem.guess = Stretched(commands(i), trials[i].steps);
  const auto roll_out = [&](const model::Task& task, std::span<const Problem> problems) {
    return planning::Solver(program, task).Solve(problems, {.max_iterations = 0, .ignore_noise = true});
  };
  return *InGroups(learner, commanded, roll_out);  // Only an observer can make it fail.
}

Approach NotApplicable(const absl::Status& why) { return {.applies = false, .note = std::string(why.message())}; }

std::vector<std::string> Warnings(const model::Task& expert, const model::Task& learner) {
  std::vector<std::string> warnings;
  for (const std::string& name : expert.overridden) {
    const int own = IndexOf(learner.plant.parameters, name);
    const double value = expert.plant.parameters[IndexOf(expert.plant.parameters, name)].value;
    if (own < 0 || own >= std::ssize(learner.plant.parameters) - learner.added_parameters) continue;
    if (learner.overridden.contains(name) || IndexOf(learner.plant.parameters, "task." + name) >= 0 ||
        learner.plant.parameters[own].value == value)
      continue;
    warnings.push_back(
        fmt::format("'{0}' is set to {1} for the expert alone; on {2} it is {3}. --to-set {0}=X sets that.", name,
                    value, learner.plant.name, learner.plant.parameters[own].value));
  }
  const auto shared = [&](const model::Signal& state) { return IndexOf(expert.plant.states, state.name) >= 0; };
  if (std::ranges::none_of(learner.plant.states, shared)) {
    warnings.push_back(fmt::format(
        "The plants share no state by name, so every plan starts from the initial state of {}.", learner.plant.name));
  }
  return warnings;
}

}  // namespace

absl::Status CheckPlants(const model::Plant& expert, const model::Plant& learner) {
  if (learner.controls.empty()) return BadInput({.key = "--to"}, fmt::format("{} has no controls", learner.name));
  for (const model::Signal& state : learner.states) {
    const int shared = IndexOf(expert.states, state.name);
    if (shared < 0) continue;
    const std::string& unit = expert.states[shared].unit;
    if (unit.empty() || state.unit.empty() || !recording::ParseUnit(unit) || !recording::ParseUnit(state.unit))
      continue;
    if (recording::ConversionFactor(unit, state.unit) == 1.0) continue;
    return BadInput({.key = "--to"}, fmt::format("'{}' is in {} on {} but in {} on {}; use one unit, or two names",
                                                 state.name, unit, expert.name, state.unit, learner.name));
  }
  return absl::OkStatus();
}

absl::StatusOr<Transferred> Transfer(const model::Task& expert, const learning::Learnt& learnt,
                                     const model::Task& learner, symbolic::Compiler& compiler,
                                     const Observer& observer) {
  if (absl::Status status = CheckPlants(expert.plant, learner.plant); !status.ok()) return status;
  const absl::StatusOr<std::vector<Trial>> trials = TrialsFor(expert, learnt, learner);
  if (!trials.ok()) return trials.status();
  absl::StatusOr<planning::PlannedTask> planned = PlanAll(learner, *trials, compiler, Within(observer, 0, 0.5));
  if (!planned.ok()) return planned.status();
  Transferred result{.planned = *std::move(planned),
                     .joints = SharedJoints(expert.plant, learner.plant),
                     .warnings = Warnings(expert, learner)};
  for (const Trial& trial : *trials) result.durations.push_back(trial.problem.duration);

  const absl::StatusOr<Assessor> teacher = Assessor::Create(expert, result.joints, compiler);
  if (!teacher.ok()) return teacher.status();
  const absl::StatusOr<Assessor> pupil = Assessor::Create(learner, result.joints, compiler);
  if (!pupil.ok()) return pupil.status();
  const auto program = planning::CompileIlqg(learner, compiler);
  if (!program.ok()) return program.status();

  const Stopwatch stopwatch;
  Comparison& comparison = result.comparison;
  comparison.expert = AssessExpert(*teacher, expert, learnt);
  comparison.transferred = pupil->Assess(*trials, result.planned.plans);

  const std::vector<Movement> movements = MovementsOf(learnt);
  const auto matched = ImitateFeatures(expert, learner, result.joints, movements, Within(observer, 0.5, 1));
  if (absl::IsCancelled(matched.status())) return matched.status();
  comparison.feature_imitation =
      matched.ok() ? pupil->Assess(*trials, Replay(*program, learner, *trials, [&](size_t i) { return (*matched)[i]; }))
                   : NotApplicable(matched.status());

  const auto replay_wired = [&](const Wiring& wiring, size_t count) {
    return Replay(*program, learner, std::span(*trials).first(std::min(count, trials->size())),
                  [&](size_t i) { return wiring.Apply(movements[i].controls); });
  };
  const absl::StatusOr<Wiring> wiring = ImitateCommands(
      expert.plant, learner.plant, movements,
      [&](const Wiring& tried) { return MeanCost(replay_wired(tried, kMostAuditioned), learnt.weights); });
  comparison.direct_imitation =
      wiring.ok() ? pupil->Assess(*trials, replay_wired(*wiring, trials->size())) : NotApplicable(wiring.status());
  if (wiring.ok()) comparison.direct_imitation.note = wiring->description;
  result.imitation_seconds = stopwatch.Seconds();
  return result;
}

}  // namespace understudy::transfer

#include "execution/executable.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "execution/stopping.h"
#include "execution/verify.h"
#include "planning/kernels.h"
#include "planning/measure.h"
#include "planning/refine.h"
#include "planning/solver.h"
#include "symbolic/traverse.h"

namespace understudy::execution {
namespace {

using planning::Plan;
using planning::Problem;

// Tried in turn until a plan is verified.
constexpr std::array<Caution, 6> kCautions = {
    {{0.015, 0}, {0.04, 0}, {0.08, 0}, {0.12, 0.05}, {0.2, 0.05}, {0.3, 0.15}}};
// And for each, these gains: stiff ones track well, but a delay can make them unstable.
constexpr std::array kStiffnesses = {2.0, 0.5, 0.125, 0.03};
constexpr int kLongestFollowThrough = 4;  // As a multiple of the movement.
constexpr int kLeastFollowSteps = 20;
constexpr double kTightestTolerance = 1e-7;

// As shares of the states' scales.
constexpr double kStartTolerance = 0.02;
constexpr double kWidestStart = 0.5;
constexpr double kContradiction = 0.15;
constexpr double kThinning = 0.05;  // How much further than under the table a run may stray under the fallback.
constexpr double kSettled = 0.01;   // How far the follow-through may end from a true rest.

constexpr int kWaitingTicks = 1000;
constexpr double kDeviationsAtStart = 3;  // Of an estimate, within the start's tolerance.

constexpr double kTrackingAllowance = 1.5;  // Times the largest deviation in any verified run.
constexpr size_t kFewestFallbackRows = 8;
constexpr int kMostRowsInPeriod = 16;

absl::Status Refusal(const std::string& reason) { return absl::FailedPreconditionError(reason); }

// Why one attempt failed, which decides what the next one changes.
struct Setback {
  enum class Kind : uint8_t { kNoStop, kUnverified, kContradicted };
  Kind kind = Kind::kNoStop;
  std::string reason;
};

class ExecutionPlanner {
 public:
  ExecutionPlanner(FineModel model, estimation::Estimator* estimator, const Plan& plain,
                   const planning::PlanOptions& options, symbolic::Compiler& compiler, const Observer& observer)
      : model_(std::move(model)),
        estimator_(estimator),
        plain_(plain),
        options_(options),
        compiler_(compiler),
        observer_(observer),
        scales_(ScalesOf(model_, plain)),
        steps_(model_.task().steps) {
    options_.tolerance = std::max(options.tolerance, kTightestTolerance);
    ExecutablePlan& plan = result_.executable;
    plan.impact_time = model_.problem().duration;
    plan.longest_period = model_.dt();
    for (const double scale : scales_.states) plan.start_tolerance.push_back(kStartTolerance * scale);
    for (const model::Signal& control : model_.task().plant.controls) {
      plan.control_min.push_back(control.min);
      plan.control_max.push_back(control.max);
      result_.control_rate.push_back(control.max_rate);
    }
    for (int i = 0; i < model_.n(); ++i) {
      if (model_.task().plant.states[i].periodic) result_.periodic.push_back(i);
    }
  }

  absl::StatusOr<PlannedExecution> Run() {
    if (absl::Status status = AllowForEstimates(); !status.ok()) return status;
    size_t caution = 0;
    int length = 1;
    std::optional<Setback> unverified;
    while (caution < kCautions.size() && length <= kLongestFollowThrough) {
      const absl::StatusOr<std::vector<Plan>> plans = Solve(kCautions[caution], length);
      if (!plans.ok()) return plans.status();
      setback_ = {};
      for (const Plan& plan : *plans) {
        if (Adopt(plan)) return Finish(plan);
      }
      if (setback_.kind == Setback::Kind::kNoStop) {
        length *= 2;
      } else {
        unverified = setback_;
        ++caution;
      }
    }
    return Refusal(unverified.value_or(setback_).reason);
  }

 private:
  // A robot can be known to be at the start only as well as its state can be estimated while it waits there.
  absl::Status AllowForEstimates() {
    if (estimator_ == nullptr) return absl::OkStatus();
    const auto start = RowOf(plain_.states, 0);
    const auto control = RowOf(plain_.controls, 0);
    estimator_->plant().At(0, start, control);
    const Vector readings = estimator_->plant().readings;
    estimator_->Begin(start);
    for (int k = 0; k < kWaitingTicks; ++k) {
      if (k > 0) estimator_->Predict(0, model_.dt(), control);
      std::ranges::copy(start, estimator_->state.begin());
      estimator_->Correct(0, SpanOf(readings), control);
    }
    for (int i = 0; i < model_.n(); ++i) {
      const double needed = kDeviationsAtStart * estimator_->Spread(i);
      if (!(needed <= kWidestStart * scales_.states[i])) {
        return Refusal(
            fmt::format("the measurements do not show whether the robot is at the start: they give {} only "
                        "to within {:.2g}",
                        model_.task().plant.states[i].name, estimator_->Spread(i)));
      }
      result_.executable.start_tolerance[i] = std::max(result_.executable.start_tolerance[i], needed);
    }
    return absl::OkStatus();
  }

  // From two first guesses, the cheaper first: the plant steered about the impact's state, and left to the rest's
  // control.
  absl::StatusOr<std::vector<Plan>> Solve(const Caution& caution, int length) {
    const int follow = length * std::max(steps_, kLeastFollowSteps);
    const RestPoint rest =
        NearestRest(model_, scales_, plain_.states.row(steps_), plain_.controls.row(steps_ - 1), 2 * caution.room);
    result_.executable.stop_parameters = StopParameters(model_, scales_, plain_, rest, caution, follow);
    absl::StatusOr<Stopping> stopping = Stopping::Create(model_, result_.executable.stop_parameters);
    if (!stopping.ok()) return stopping.status();
    const auto program = planning::CompileIlqg(stopping->task, compiler_);
    if (!program.ok()) return program.status();

    Problem& problem = stopping->problem;
    problem.guess = rest.control.transpose().replicate(steps_ + follow, 1);
    problem.guess.topRows(steps_) = plain_.controls;
    std::array problems = {problem, problem};
    problems[0].guide = rest.state.transpose().replicate(steps_ + follow + 1, 1);
    problems[0].guide.topRows(steps_ + 1) = plain_.states;
    absl::StatusOr<std::vector<Plan>> plans =
        planning::Solver(*program, stopping->task).Solve(problems, options_, observer_);
    if (!plans.ok()) return plans;
    const auto rank = [](const Plan& plan) { return std::pair(!plan.converged(), plan.expected_cost); };
    if (rank((*plans)[1]) < rank((*plans)[0])) std::swap((*plans)[0], (*plans)[1]);
    return plans;
  }

  bool Fail(Setback::Kind kind, std::string reason) {
    if (setback_.reason.empty() || kind > setback_.kind) setback_ = {kind, std::move(reason)};
    return false;
  }

  // The first limit that the plan itself breaks, or -1.
  int BrokenLimit(const Plan& plan) {
    for (int k = 0; k < plan.controls.rows(); ++k) {
      model_.LookAt(k * model_.dt(), plan.states.row(k), plan.controls.row(k));
      for (int i = 0; i < model_.limits().size(); ++i) {
        if (model_.limit(i, 0) < 0) return i;
      }
    }
    return -1;
  }

  bool Adopt(const Plan& plan) {
    using enum Setback::Kind;
    if (plan.stop == planning::Stop::kNotFinite) {
      return Fail(kNoStop, "the plan cannot stop: an equation or a cost is not finite in the follow-through");
    }
    if (const int limit = BrokenLimit(plan); limit >= 0) {
      return Fail(kNoStop, fmt::format("the plan cannot stop without breaking {}", model_.limits()[limit].name));
    }
    const Vector end = plan.states.bottomRows<1>();
    const RestPoint rest = NearestRest(model_, scales_, end, plan.controls.bottomRows<1>(), 0);
    if (!(rest.error < 1e-6 && (rest.state - end).cwiseQuotient(scales_.states).cwiseAbs().maxCoeff() < kSettled)) {
      return Fail(kNoStop,
                  fmt::format("the plan cannot stop: the plant does not come to rest within {:.3g} s of its end",
                              static_cast<double>(plan.controls.rows() - steps_) * model_.dt()));
    }
    return std::ranges::any_of(kStiffnesses, [&](double stiffness) {
      result_.executable.table = TrackingTable(model_, scales_, plan, rest, stiffness);
      return TableFollows(plan);
    });
  }

  bool TableFollows(const Plan& plan) {
    using enum Setback::Kind;
    verdict_ = Check(nullptr, model_.dt());
    // A run that failed before the impact has no state there.
    for (int i = 0; verdict_.impact_state.size() > 0 && i < model_.n(); ++i) {
      if (std::abs(verdict_.impact_state[i] - plan.states(steps_, i)) <= kContradiction * scales_.states[i]) continue;
      return Fail(kContradicted,
                  fmt::format("finer simulation contradicts the plan: {} ends at {:.4g}, not {:.4g}; use more steps",
                              model_.task().plant.states[i].name, verdict_.impact_state[i], plan.states(steps_, i)));
    }
    return verdict_.fault.empty() || Fail(kUnverified, "finer simulation contradicts the plan: " + verdict_.fault);
  }

  Verdict Check(const FeedbackTable* fallback, double period) {
    const ExecutablePlan& plan = result_.executable;
    return Verify(model_, plan,
                  {.table = plan.table,
                   .fallback = fallback,
                   .start = model_.problem().start,
                   .period = period,
                   .estimator = estimator_});
  }

  // Whether a further trial passes. If so, its runs count among the verified ones.
  bool Passes(const FeedbackTable* fallback, double period) {
    const Verdict verdict = Check(fallback, period);
    if (!verdict.fault.empty()) return false;
    const double allowed = fallback == nullptr ? kContradiction : kThinning;
    for (int i = 0; i < model_.n(); ++i) {
      // Merely staying within the limits is not following the plan.
      if (verdict.deviation[i] > verdict_.deviation[i] + (allowed * scales_.states[i])) return false;
    }
    for (int i = 0; i < model_.n(); ++i) {
      result_.least[i] = std::min(result_.least[i], verdict.least[i]);
      result_.most[i] = std::max(result_.most[i], verdict.most[i]);
      double& tolerance = result_.executable.tracking_tolerance[i];
      if (fallback == nullptr) tolerance = std::max(tolerance, kTrackingAllowance * verdict.deviation[i]);
    }
    return true;
  }

  absl::StatusOr<PlannedExecution> Finish(const Plan& whole) {
    ExecutablePlan& plan = result_.executable;
    plan.rest_time = plan.table.times.back();
    result_.least = verdict_.least;
    result_.most = verdict_.most;
    for (const double deviation : verdict_.deviation) plan.tracking_tolerance.push_back(kTrackingAllowance * deviation);
    for (int rows = 2; rows <= kMostRowsInPeriod && Passes(nullptr, rows * model_.dt()); rows *= 2) {
      plan.longest_period = rows * model_.dt();
    }
    plan.fallback = plan.table;
    for (size_t stride = 2; plan.table.times.size() / stride >= kFewestFallbackRows; stride *= 2) {
      FeedbackTable thinned = Thinned(plan.table, stride);
      if (!Passes(&thinned, plan.longest_period)) break;
      plan.fallback = std::move(thinned);
    }
    if (estimator_ != nullptr) {
      result_.models.emplace(model_.task().plant, plan.table.times.size())
          .Along(plan.table, 0, RowOf(plain_.states, 0), estimator_->plant());
    }
    if (absl::Status status = DescribeMovement(whole); !status.ok()) return status;
    return std::move(result_);
  }

  absl::Status DescribeMovement(const Plan& whole) {
    const Problem& problem = model_.problem();
    Plan& movement = result_.movement;
    movement = {.states = whole.states.topRows(steps_ + 1),
                .controls = whole.controls.topRows(steps_),
                .gains = whole.gains.topRows(steps_),
                .terms = whole.terms.head(problem.weights.size()),
                .stop = whole.stop,
                .history = whole.history};
    movement.cost = problem.weights.dot(movement.terms);
    movement.expected_cost = movement.cost + (whole.expected_cost - whole.cost);
    if (!whole.converged())
      movement.message = "the plan stops safely, but the search for the best such plan did not converge";
    const auto measurer = planning::Measurer::Create(model_.task(), compiler_);
    if (!measurer.ok()) return measurer.status();
    const auto refiner = planning::Refiner::Create(model_.task(), compiler_);
    if (!refiner.ok()) return refiner.status();
    movement.outputs = measurer->Measure(problem, movement.states, movement.controls).outputs;
    refiner->Refine({&problem, 1}, {&movement, 1});
    return absl::OkStatus();
  }

  FineModel model_;
  estimation::Estimator* estimator_;  // Null if the plant has no measurements.
  const Plan& plain_;
  planning::PlanOptions options_;
  symbolic::Compiler& compiler_;
  const Observer& observer_;
  Scales scales_;
  int steps_;
  Setback setback_;
  Verdict verdict_;
  PlannedExecution result_;
};

}  // namespace

absl::StatusOr<PlannedExecution> PlanExecution(const model::Task& task, const Problem& problem, const Plan& plain,
                                               const planning::PlanOptions& options, symbolic::Compiler& compiler,
                                               const Observer& observer) {
  if (task.plant.controls.empty()) return Refusal("the plant has no controls");
  if (!plain.converged()) return Refusal("the plan did not converge: " + plain.message);
  for (const model::Formula& rate : task.plant.dynamics) {
    if (symbolic::DependsOn({&rate.value, 1}, {&task.plant.time, 1})[0]) {
      return Refusal(
          fmt::format("the plan cannot stop: the equation of {} uses the time, so no rest is sure to last", rate.name));
    }
  }
  absl::StatusOr<FineModel> model = FineModel::Create(task, problem, compiler);
  if (!model.ok()) return model.status();
  std::optional<estimation::Estimator> estimator;
  if (!task.plant.measurements.empty()) {
    model::Plant plant = task.plant;
    for (int i = 0; i < problem.parameters.size(); ++i) plant.parameters[i].value = problem.parameters[i];
    absl::StatusOr<estimation::Linearisation> linearisation = estimation::Linearisation::Create(plant, compiler);
    if (!linearisation.ok()) return linearisation.status();
    estimator.emplace(*std::move(linearisation));
  }
  return ExecutionPlanner(*std::move(model), estimator ? &*estimator : nullptr, plain, options, compiler, observer)
      .Run();
}

}  // namespace understudy::execution

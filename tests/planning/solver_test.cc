#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "planning/plan_task.h"
#include "support/files.h"
#include "support/tasks.h"

namespace understudy::planning {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using testing::Plans;
using testing::SharedCompiler;
using testing::TaskFile;
using testing::Unwrap;

// A task of one second on a plant with one state x and one control u.
model::Task Scalar(const std::string& rate, const std::string& costs, const std::string& rest = "starts: [{x: 1}]",
                   const std::string& limits = "") {
  return testing::TaskText(
      fmt::format("duration: 1\nsteps: 50\nintegrator: euler\ncosts: [{{name: goal, {}}}]\n{}", costs, rest),
      fmt::format(
          "name: line\nstates: [{{name: x}}]\ncontrols: [{{name: u, {}}}]\noutputs: {{root: sqrt(x), push: 2*u}}\n"
          "dynamics: {{x: '{}'}}",
          limits, rate));
}

void ExpectSame(const Plan& a, const Plan& b) {
  EXPECT_EQ(a.cost, b.cost);
  EXPECT_EQ(a.expected_cost, b.expected_cost);
  EXPECT_EQ(a.iterations(), b.iterations());
  EXPECT_TRUE(a.states == b.states && a.controls == b.controls && a.gains == b.gains);
}

TEST(Batches, DoNotChangeAStartsPlanByOneBit) {
  for (const std::string path : {"examples/tasks/cartpole-swingup.yaml", "examples/tasks/punch-muscle-arm.yaml",
                                 "tests/planning/cases/tasks/hit-to-the-end-stop.yaml"}) {
    for (const int guesses : {1, 3}) {
      SCOPED_TRACE(path);
      model::Task task = TaskFile(path);
      const Matrix starts = task.starts;
      const std::vector<Plan> together = Plans(task, {.guesses = guesses});
      for (int i = 0; i < starts.rows(); ++i) {
        task.starts = starts.row(i);
        ExpectSame(Plans(task, {.guesses = guesses})[0], together[i]);
      }
    }
  }
}

TEST(Batches, GiveTheSameCostsAtEveryVectorWidth) {
  const model::Task task = TaskFile("examples/tasks/hit-sea.yaml");
  const std::vector<Plan> widest = Plans(task);
  for (const int lanes : {2, 4}) {
    symbolic::Compiler compiler({.max_lanes = lanes});
    const std::vector<Plan> plans = Unwrap(PlanTask(task, {}, {}, compiler)).plans;
    for (size_t i = 0; i < plans.size(); ++i) EXPECT_NEAR(plans[i].cost, widest[i].cost, 1e-11);
  }
}

TEST(Batches, AreNotSpoiltByAStartThatFails) {
  model::Task task = Scalar("u - root", "running: x^2 + u^2", "starts: [{x: 2}]");
  const Plan alone = Plans(task)[0];
  task.starts = Vector::LinSpaced(20, 0, 19).unaryExpr([](double i) { return std::fmod(i, 3) == 0 ? 2.0 : -1.0; });
  const std::vector<Plan> plans = Plans(task);
  for (size_t i = 0; i < plans.size(); ++i) {
    if (i % 3 == 0) ExpectSame(plans[i], alone);
    EXPECT_EQ(plans[i].stop, i % 3 == 0 ? Stop::kConverged : Stop::kNotFinite);
  }
}

// With x' = u, the cost x(1)^2 + integral of u^2 is least at u = -1/2 throughout.
TEST(Plan, HoldsTheClosedFormSolution) {
  const Plan plan = Plans(Scalar("u", "weight: 4, final: x^2, running: u^2"))[0];
  EXPECT_NEAR(plan.cost, 2, 1e-12);
  EXPECT_NEAR(plan.terms[0], 0.5, 1e-12);
  EXPECT_EQ(plan.history.front().cost, 4);
  EXPECT_EQ(plan.history.back().cost, plan.cost);
  for (int k = 0; k < 50; ++k) {
    EXPECT_NEAR(plan.states(k, 0), 1 - (k / 100.0), 1e-7);
    EXPECT_NEAR(plan.gains(k, 0), -1 / (2 - (k / 50.0)), 1e-5);
    EXPECT_NEAR(plan.outputs(k, 1), -1, 1e-6);
  }
  EXPECT_NEAR(plan.outputs(50, 0), std::sqrt(0.5), 1e-7);
  EXPECT_TRUE(std::isnan(plan.outputs(50, 1)));
}

TEST(Plan, DoesNotDependOnUnits) {
  EXPECT_NEAR(Plans(Scalar("1e-7*u", "final: x^2, running: 1e-14*u^2"))[0].cost, 0.5, 1e-9);
  EXPECT_NEAR(Plans(Scalar("1e7*u", "weight: 1e-12, final: x^2, running: 1e14*u^2"))[0].cost, 0.5e-12, 1e-21);
}

TEST(Plan, ConvergesWhereTheLeastCostIsZero) {
  const Plan plan = Plans(Scalar("u", "final: x^2"))[0];
  EXPECT_TRUE(plan.converged());
  EXPECT_LT(plan.cost, 1e-20);
}

TEST(Plan, DoesNotConvergeWhereThereIsNoMinimum) { EXPECT_FALSE(Plans(Scalar("u", "final: x"))[0].converged()); }

TEST(Plan, HasNoFeedbackOnASaturatedControl) {
  const Plan plan = Plans(Scalar("u", "final: x^2", "starts: [{x: 1}]", "min: -0.25, max: 1"))[0];
  EXPECT_NEAR(plan.cost, 0.75 * 0.75, 1e-12);
  EXPECT_EQ(plan.gains.cwiseAbs().maxCoeff(), 0);
}

TEST(Plan, UsesTheTimeInCostsAndFirstGuesses) {
  const Plan plan =
      Plans(Scalar("u", "running: (u - t - x)^2", "starts: [{x: 1}]", "initial: 3*x + t"), {.guesses = 1})[0];
  EXPECT_NEAR(plan.controls(25, 0), 0.5 + plan.states(25, 0), 1e-6);
  double first_cost = 0;
  for (double k = 0, x = 1; k < 50; x += (3 + k++ / 50) / 50) first_cost += (3 - x) * (3 - x) / 50;
  EXPECT_NEAR(plan.history[0].cost, first_cost, 1e-12);
}

TEST(Refinement, ShowsTheErrorOfACoarseStep) {
  const Plan plan = Plans(Scalar("3*x", "running: u^2 + x"))[0];
  const double error = std::exp(3) - std::pow(1.06, 50);
  EXPECT_NEAR(plan.open_loop.final_error[0], error, 1e-6);
  EXPECT_NEAR(plan.open_loop.relative_error, error / (std::pow(1.06, 50) - 1), 1e-6);
  EXPECT_NEAR(plan.open_loop.cost, (std::exp(3) - 1) / 3, 1e-6);
}

TEST(Refinement, EndsNearerUnderFeedback) {
  const Plan plan = Plans(Scalar("3*x + u", "final: 100*x^2, running: u^2"))[0];
  EXPECT_LT(plan.closed_loop.relative_error, plan.open_loop.relative_error / 10);
}

TEST(Recovery, StabilisesAFirstRollOutThatDiverges) {
  const Plan plan = Plans(testing::TaskText(
      "{duration: 2, steps: 100, integrator: rk4, costs: [{name: all, running: x^2 + u^2}]}",
      "{name: runaway, states: [{name: x, initial: 2}], controls: [{name: u}], dynamics: {x: x^2 + u}}"))[0];
  EXPECT_TRUE(plan.converged());
  EXPECT_NEAR(plan.cost, 12.0795123242, 1e-6);  // IPOPT's.
}

TEST(Recovery, LeavesAGuessOutsideTheCostsDomain) {
  const Plan plan = Plans(Scalar("-u", "final: x^2, running: -log(u)", "starts: [{x: 1}]", "min: 0, initial: 0"))[0];
  EXPECT_TRUE(plan.converged());
  EXPECT_NEAR(plan.controls(7, 0), (1 + std::sqrt(3)) / 2, 1e-5);  // Where 2 (u - 1) = 1 / u.
}

TEST(Recovery, LeavesASaddlePoint) {
  for (const int guesses : {0, 1}) {
    const Plan plan =
        Plans(Scalar("u", "final: (x^2 - 1)^2, running: u^2", "starts: [{x: 0}]"), {.guesses = guesses})[0];
    EXPECT_NEAR(plan.cost, 0.75, 1e-7);  // At x^2 = 1/2; staying put costs 1.
  }
}

TEST(Guesses, FindALowerMinimumThanTheNearest) {
  const model::Task task = TaskFile("tests/planning/cases/tasks/maccepa-reach.yaml");
  const Plan single = Plans(task, {.guesses = 1})[0];
  const Plan best = Plans(task)[0];
  EXPECT_EQ(single.guesses, 1);
  EXPECT_EQ(best.guesses, 17);
  EXPECT_LT(best.cost, 0.9 * single.cost);
  EXPECT_EQ(Plans(task, {.tolerance = 1e-6})[0].guesses, 1);
}

TEST(Faults, NameTheCostTermAndTheStep) {
  const Plan plan = Plans(Scalar("u - 3", "running: log(x)", "starts: [{x: 1}]", "min: 0, max: 0.1, initial: 0"))[0];
  EXPECT_EQ(plan.stop, Stop::kNotFinite);
  EXPECT_THAT(plan.message, AllOf(HasSubstr("cost term 'goal' (task.yaml:4"), HasSubstr("is NaN at step 17")));
}

TEST(Faults, NameTheEquationAndTheOutput) {
  EXPECT_THAT(Plans(Scalar("root", "running: u^2", "starts: [{x: -1}]"))[0].message,
              AllOf(HasSubstr("equation for 'x' (plant.yaml:5"), HasSubstr("output 'root'"), HasSubstr("at step 0")));
}

TEST(Faults, NameAStateThatRunsAway) {
  EXPECT_THAT(Plans(Scalar("x^2 + u", "running: u^2", "starts: [{x: 5}]", "min: -1, max: 1"))[0].message,
              AllOf(HasSubstr("equation for 'x'"), HasSubstr("diverges at step")));
}

TEST(Faults, NameADerivativeThatIsNotFinite) {
  EXPECT_THAT(Plans(Scalar("u", "running: asin(u)", "starts: [{x: 1}]", "min: 1, max: 1"))[0].message,
              HasSubstr("cost term 'goal' (task.yaml:4: costs[0].running) has no finite derivative by 'u' at step 0"));
}

TEST(Constraints, AreMetAtTheirClosedFormCost) {
  const Plan plan =
      Plans(Scalar("u", "final: x^2, running: u^2", "starts: [{x: 1}]\nconstraints: {floor: x - 0.8}"))[0];
  EXPECT_TRUE(plan.converged());
  EXPECT_NEAR(plan.cost, 0.68, 1e-6);
  EXPECT_GE(plan.states.minCoeff(), 0.8 - 1e-6);
}

TEST(Constraints, ThatCannotBeMetAreReportedAndDoNotConverge) {
  const Plan plan =
      Plans(Scalar("u - 2", "running: u^2", "starts: [{x: 1}]\nconstraints: {floor: x - 0.5}", "min: -1, max: 1"))[0];
  EXPECT_EQ(plan.stop, Stop::kInfeasible);
  EXPECT_NEAR(plan.violation.amount, 0.5, 1e-6);
  EXPECT_THAT(plan.message, HasSubstr("the constraint floor is broken by 0.5 at step 50"));
}

TEST(Options, AWarmStartFromTheSolutionStopsAtOnce) {
  const model::Task task = TaskFile("examples/tasks/cartpole-swingup.yaml");
  std::vector<Matrix> controls;
  for (const Plan& plan : Plans(task, {.guesses = 1})) controls.push_back(plan.controls);
  for (const Plan& plan : Unwrap(PlanTask(task, {}, controls, SharedCompiler())).plans) {
    EXPECT_TRUE(plan.converged());
    EXPECT_LE(plan.iterations(), 2);
  }
}

TEST(Options, LimitsKeepTheBestPlanSoFar) {
  const model::Task task = TaskFile("examples/tasks/cartpole-swingup.yaml");
  for (const Plan& plan : Plans(task, {.max_iterations = 3, .guesses = 1})) {
    EXPECT_EQ(plan.stop, Stop::kIterationLimit);
    EXPECT_EQ(plan.iterations(), 3);
    EXPECT_LT(plan.cost, plan.history[0].cost);
  }
  for (const Plan& plan : Plans(task, {.time_budget = absl::Nanoseconds(1)})) {
    EXPECT_EQ(plan.stop, Stop::kTimeBudget);
    EXPECT_TRUE(plan.states.allFinite() && plan.gains.allFinite());
  }
}

TEST(Options, OutOfRangeAreRefusedAndAnObserverCanCancel) {
  const model::Task task = Scalar("u", "final: x^2");
  for (const PlanOptions& options : {PlanOptions{.tolerance = 0}, {.max_iterations = 0}, {.guesses = -1}}) {
    EXPECT_TRUE(absl::IsInvalidArgument(CheckRequest(task, options, {})));
  }
  EXPECT_THAT(CheckRequest(task, {}, std::array{Matrix(49, 1)}).ToString(), HasSubstr("49 steps"));
  int calls = 0;
  EXPECT_TRUE(absl::IsCancelled(
      PlanTask(task, {}, {}, SharedCompiler(), [&](const Progress&) { return ++calls < 3; }).status()));
}

}  // namespace
}  // namespace understudy::planning

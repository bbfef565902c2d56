#include <gtest/gtest.h>

#include <random>

#include "simulation/rollouts.h"
#include "support/files.h"
#include "support/tasks.h"

namespace understudy::planning {
namespace {

using simulation::RolloutOptions;
using simulation::RolloutSummary;
using testing::Plans;

// From the generalised Riccati equation, and from propagating the covariance under the law that ignores the noise.
constexpr double kBestExpectedCost = 0.1717286133;
constexpr double kQuietLawsExpectedCost = 0.2635;

model::Task NoisyMass() { return testing::TaskFile("examples/tasks/noisy-mass.yaml"); }

std::vector<RolloutSummary> Simulate(const model::Task& task, std::span<const Plan> plans,
                                     const RolloutOptions& options) {
  return testing::Unwrap(simulation::SimulatePlans(task, plans, options, testing::SharedCompiler()));
}

TEST(Noise, ExpectedCostIsExactAndRollOutsAgree) {
  const std::vector<Plan> plans = Plans(NoisyMass());
  EXPECT_NEAR(plans[0].expected_cost, kBestExpectedCost, 1e-9);
  const RolloutSummary summary = Simulate(NoisyMass(), plans, {.rollouts = 50'000})[0];
  EXPECT_NEAR(summary.mean_cost, kBestExpectedCost, 3 * summary.standard_error);
  EXPECT_NEAR(summary.standard_error, 0.00052, 0.0001);
}

TEST(Noise, IgnoringItGivesAWorseController) {
  const std::vector<Plan> plans = Plans(NoisyMass(), {.ignore_noise = true});
  EXPECT_NEAR(plans[0].expected_cost, kQuietLawsExpectedCost, 1e-4);
  const RolloutSummary summary = Simulate(NoisyMass(), plans, {.rollouts = 50'000})[0];
  EXPECT_NEAR(summary.mean_cost, kQuietLawsExpectedCost, 3 * summary.standard_error);
}

// With x' = (1 - u^2 / 4) xi for one step, the expected cost x(1)^2 + u is 1 - u^2 / 2 + u^4 / 16 + u. From u = -2 it
// has a minimum where u^3 - 4 u + 4 = 0.
TEST(Noise, ThatIsNotLinearInTheControlIsMinimised) {
  const Plan plan = Plans(testing::TaskText("{duration: 1, steps: 1, integrator: euler, "
                                            "costs: [{name: a, final: x^2, running: u}]}",
                                            "{name: a, states: [{name: x}], controls: [{name: u, initial: -2}], "
                                            "dynamics: {x: 0}, noise: [{x: 1 - u^2/4}]}"),
                          {.guesses = 1})[0];
  EXPECT_TRUE(plan.converged());
  EXPECT_NEAR(plan.controls(0, 0), -2.3829757679, 1e-4);
}

// x' = a x + b u + (c + d x + e u) xi has the cost to go S x^2 + 2 s x + r, in closed form step by step.
TEST(Noise, RandomScalarProblemsMatchTheGeneralisedRiccatiEquation) {
  for (int seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    const auto draw = [&] { return std::uniform_real_distribution(0.2, 1.5)(random); };
    const std::array values = {draw(), draw(), draw(), draw(), draw(), draw()};
    const auto [drift, gain, c, d, e, start] = values;
    const model::Task task = testing::TaskText(
        fmt::format("{{duration: 1, steps: 20, integrator: euler, starts: [{{x: {}}}],"
                    " costs: [{{name: all, final: 3*x^2, running: x^2 + 0.5*u^2}}]}}",
                    start),
        fmt::format("{{name: line, parameters: {{a: {}, b: {}, c: {}, d: {}, e: {}}}, states: [{{name: x}}],"
                    " controls: [{{name: u}}], dynamics: {{x: a*x + b*u}}, noise: [{{x: c + d*x + e*u}}]}}",
                    drift, gain, c, d, e));
    const double dt = 0.05;
    const double a = 1 + (dt * drift);
    const double b = dt * gain;
    double quadratic = 3;
    double linear = 0;
    double constant = 0;
    double feedback = 0;
    for (int k = 0; k < 20; ++k) {
      const double uu = (0.5 * dt) + (quadratic * (b * b + dt * e * e));
      const double ux = quadratic * (a * b + dt * d * e);
      const double u = (linear * b) + (quadratic * dt * c * e);
      constant += (quadratic * dt * c * c) - (u * u / uu);
      linear = (linear * a) + (quadratic * dt * c * d) - (ux * u / uu);
      quadratic = dt + (quadratic * (a * a + dt * d * d)) - (ux * ux / uu);
      feedback = -ux / uu;
    }
    const Plan plan = Plans(task)[0];
    const double expected = (quadratic * start * start) + (2 * linear * start) + constant;
    EXPECT_NEAR(plan.expected_cost, expected, 1e-8 * expected) << seed;
    EXPECT_NEAR(plan.gains(0, 0), feedback, 1e-5) << seed;
  }
}

TEST(Noise, AStartsPlanDoesNotDependOnTheLanesEarlierProblem) {
  model::Task task = NoisyMass();
  task.starts = Matrix::Zero(1, 2);
  const Plan alone = Plans(task)[0];
  task.starts = Matrix::Ones(9, 2);
  task.starts.row(8).setZero();
  const Plan last = Plans(task)[8];
  EXPECT_EQ(last.expected_cost, alone.expected_cost);
  EXPECT_EQ(last.gains, alone.gains);
}

TEST(RollOuts, SpreadAsBrownianMotionDoes) {
  const model::Task task = testing::TaskText(
      "{duration: 4, steps: 10, integrator: rk4, costs: [{name: end, final: x^2}]}",
      "{name: walk, states: [{name: x}], controls: [], dynamics: {x: 1}, noise: [{x: 0.3}, {x: 0.4}]}");
  const RolloutSummary summary = Simulate(task, Plans(task), {.rollouts = 40'001})[0];
  EXPECT_NEAR(summary.state_mean(10, 0), 4, 0.02);
  EXPECT_NEAR(summary.state_deviation(10, 0), 0.5 * std::sqrt(4), 0.02);
  EXPECT_NEAR(summary.mean_cost, 17, 3 * summary.standard_error);
}

TEST(RollOuts, DependOnTheSeedAndTheStartsNumberAlone) {
  model::Task task = NoisyMass();
  task.starts = task.starts.replicate(2, 1).eval();
  const std::vector<Plan> plans = Plans(task);
  const auto both = Simulate(task, plans, {.rollouts = 11, .seed = 5, .keep = 11});
  const auto second =
      Simulate(task, std::span(plans).last(1), {.rollouts = 30, .seed = 5, .keep = 11, .first_start = 1});
  EXPECT_EQ(both[1].kept[10].states, second[0].kept[10].states);
  EXPECT_NE(both[0].mean_cost, both[1].mean_cost);
  EXPECT_NE(both[0].mean_cost, Simulate(task, plans, {.rollouts = 11, .seed = 6})[0].mean_cost);
}

TEST(RollOuts, ThatDivergeAreCountedAndSpoilTheMean) {
  const model::Task task = testing::TaskText(
      "{duration: 1, steps: 10, integrator: euler, costs: [{name: end, final: log(x)}]}",
      "{name: walk, states: [{name: x, initial: 1}], controls: [], dynamics: {x: 0}, noise: [{x: 1}]}");
  const RolloutSummary summary = Simulate(task, Plans(task), {.rollouts = 10'000})[0];
  EXPECT_NEAR(summary.diverged, 1587, 120);  // The share of a normal distribution below minus one deviation.
  EXPECT_TRUE(std::isnan(summary.mean_cost));
}

}  // namespace
}  // namespace understudy::planning

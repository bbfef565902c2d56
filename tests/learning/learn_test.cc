// The demonstrations are synthetic, so the true weights are known.
#include "learning/learn.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numbers>

#include "learning/synthetic.h"
#include "support/files.h"
#include "support/tasks.h"

namespace understudy::learning {
namespace {

using recording::Origin;
using recording::PlantTrial;
using ::testing::Contains;
using testing::Demonstrate;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::Rig;
using testing::TrueWeights;

constexpr double kHalfADegree = std::numbers::pi / 360;

model::Task Example(const std::string& name) { return testing::TaskFile("examples/tasks/" + name + ".yaml"); }

absl::StatusOr<Learnt> TryLearning(model::Task task, std::span<const PlantTrial> trials,
                                   const LearnOptions& options = {}) {
  for (model::CostTerm& term : task.costs) term.weight = 7;
  task.starts = {};
  return Learn(task, trials, options, testing::SharedCompiler());
}

Learnt Learning(const model::Task& task, std::span<const PlantTrial> trials, const LearnOptions& options = {}) {
  return testing::Unwrap(TryLearning(task, trials, options));
}

double Error(const model::Task& task, const Learnt& learnt) { return (learnt.weights - TrueWeights(task)).norm(); }

struct Scatter {
  double error = 0;
  double covered = 0;
};

Scatter OverSeeds(const model::Task& task, Rig rig, int seeds, const LearnOptions& options = {}) {
  Scatter scatter;
  for (rig.seed = 0; rig.seed < seeds; ++rig.seed) {
    const Learnt learnt = Learning(task, Demonstrate(task, rig), options);
    scatter.error += Error(task, learnt) / seeds;
    if (options.method == Method::kMwal) continue;
    const auto truth = TrueWeights(task).array().eval();
    scatter.covered += (learnt.low.array() <= truth && truth <= learnt.high.array()).cast<double>().mean() / seeds;
  }
  return scatter;
}

TEST(Fit, RecoversTheWeightsFromCleanDemonstrations) {
  for (const std::string path :
       {"examples/tasks/hit-sea.yaml", "examples/tasks/punch-muscle-arm.yaml", "examples/tasks/hit-wrist.yaml",
        "examples/tasks/noisy-mass.yaml", "tests/planning/cases/tasks/boat-round-rock.yaml",
        "tests/planning/cases/tasks/swingup-on-short-track.yaml"}) {
    const model::Task task = testing::TaskFile(path);
    for (const bool commands : {true, false}) {
      const Learnt learnt = Learning(task, Demonstrate(task, {.commands_recorded = commands}));
      EXPECT_LT(Error(task, learnt), 1e-3) << path << commands;
      EXPECT_THAT(learnt.failures, IsEmpty()) << path;
      EXPECT_GT(learnt.fits[0].explained, 0.999999) << path;
    }
  }
}

TEST(Fit, RecoversRandomWeights) {
  model::Task task = Example("punch-stiffness-arm");
  for (int seed = 1; seed <= 5; ++seed) {
    for (int i = 0; i < 3; ++i) task.costs[i].weight = 0.1 + std::fmod(seed * (i + 1) * std::numbers::phi, 1.0);
    EXPECT_LT(Error(task, Learning(task, Demonstrate(task))), 1e-3) << seed;
  }
}

TEST(Fit, SeesThroughMeasurementNoiseAndKnowsItsSize) {
  const Rig rig{.position_noise = kHalfADegree, .command_noise = 0.05};
  const Scatter sea = OverSeeds(Example("hit-sea"), rig, 10);
  const Scatter arm = OverSeeds(Example("punch-muscle-arm"), rig, 10);
  EXPECT_LT(sea.error, 0.02);
  EXPECT_LT(arm.error, 0.015);
  EXPECT_GE(std::min(sea.covered, arm.covered), 0.85);
  const Learnt learnt = Learning(Example("hit-sea"), Demonstrate(Example("hit-sea"), rig));
  ASSERT_EQ(learnt.fits.size(), 1);  // The derived velocity is no evidence of its own.
  EXPECT_NEAR(learnt.fits[0].noise, kHalfADegree, 0.1 * kHalfADegree);
  EXPECT_LT((learnt.high - learnt.low).maxCoeff(), 0.1);
}

TEST(Fit, SeesThroughNoiseThatDisturbsTheMovement) {
  for (const bool feedback : {true, false}) {
    const Rig rig{.position_noise = kHalfADegree, .command_noise = 0.05, .motor_noise = 0.05, .feedback = feedback};
    const Scatter arm = OverSeeds(Example("punch-muscle-arm"), rig, 6);
    EXPECT_LT(arm.error, OverSeeds(Example("punch-muscle-arm"), rig, 6, {.method = Method::kMwal}).error / 2);
    EXPECT_LT(arm.error, 0.04);
    EXPECT_GE(arm.covered, 0.7);
    EXPECT_GE(OverSeeds(Example("hit-sea"), rig, 6).covered, 0.7);
  }
}

TEST(Fit, TakesDemonstrationsOfDifferentLengths) {
  const model::Task task = Example("hit-wrist");
  std::vector<PlantTrial> trials;
  for (const auto& [duration, steps] : {std::pair(0.16, 80), {0.2, 100}, {0.25, 100}}) {
    model::Task other = task;
    other.duration = duration;
    other.steps = steps;
    for (PlantTrial& trial : Demonstrate(other)) trials.emplace_back(std::move(trial)).times.array() += 12;
  }
  const Learnt learnt = Learning(task, trials);
  EXPECT_LT(Error(task, learnt), 1e-3);
  EXPECT_EQ(learnt.reproductions[0].controls.rows(), 80);
}

TEST(Fit, TakesSamplesFewerThanTheSteps) {
  const model::Task task = Example("punch-muscle-arm");
  std::vector<PlantTrial> trials = Demonstrate(task, {.commands_recorded = false});
  const auto every_fifth = Eigen::seq(0, 100, 5);
  for (PlantTrial& trial : trials) {
    trial.times = trial.times(every_fifth).eval();
    for (Matrix* values : {&trial.states.values, &trial.controls.values, &trial.outputs.values}) {
      *values = (*values)(every_fifth, Eigen::all).eval();
    }
  }
  EXPECT_LT(Error(task, Learning(task, trials)), 1e-3);
}

TEST(Fit, LearnsFromTheHandsPathAlone) {
  model::Task task = Example("punch-muscle-arm");
  task.plant.states[0].initial = 0.8;
  task.plant.states[1].initial = 1.3;
  std::vector<PlantTrial> trials = Demonstrate(task, {.commands_recorded = false});
  for (PlantTrial& trial : trials) {
    trial.states.values.setConstant(recording::kMissing);
    std::ranges::fill(trial.states.origins, Origin::kAbsent);
    for (size_t i = 0; i < task.plant.outputs.size(); ++i) {
      const std::string& name = task.plant.outputs[i].name;
      if (name == "tip_x" || name == "tip_y") trial.outputs.origins[i] = Origin::kMeasured;
    }
  }
  EXPECT_LT(Error(task, Learning(task, trials)), 5e-3);
  EXPECT_THAT(TryLearning(task, trials, {.method = Method::kMwal}).status().ToString(), HasSubstr("needs every state"));
}

constexpr const char* kSlider =
    "{name: slider, parameters: {mass: 2}, states: [{name: p}, {name: v}], controls: [{name: force}],"
    " dynamics: {p: v, v: force/mass}}";

model::Task Slide(const std::string& more_costs, const std::string& plant = kSlider) {
  return testing::TaskText(
      "{duration: 1, steps: 60, integrator: euler, starts: [{p: 1}, {p: -0.5, v: 1}, {p: 0.2, v: -2}], costs: ["
      "{name: arrive, weight: 8, final: p^2}, {name: effort, weight: 0.2, running: force^2}" +
          more_costs + "]}",
      plant);
}

TEST(Fit, LearnsABankOfRadialBasisFunctionsWithSomeWeightsZero) {
  std::string bank;
  for (int i = 0; i < 12; ++i) {
    bank += fmt::format(", {{name: bump{}, weight: {}, running: 'exp(-((t - {})/0.08)^2)*v^2'}}", i, i % 3, i / 11.0);
  }
  const model::Task task = Slide(bank);
  EXPECT_LT(Error(task, Learning(task, Demonstrate(task))), 1e-3);
}

TEST(Fit, SaysWhenTwoTermsCannotBeToldApart) {
  const model::Task task = Slide(", {name: twin, weight: 0.2, running: (mass*force)^2/4}");
  const Learnt learnt = Learning(task, Demonstrate(task, {.position_noise = 1e-3}));
  EXPECT_NEAR(learnt.weights[0], TrueWeights(task)[0], 1e-3);
  EXPECT_THAT(learnt.warnings, Contains(HasSubstr("effort, twin")));
}

TEST(Fit, SaysWhenTheCostCannotExplainTheMovement) {
  const auto trials = Demonstrate(Slide(", {name: detour, weight: 300, running: (p - 3*sin(6*t))^2}"));
  EXPECT_THAT(Learning(Slide(""), trials).warnings, Contains(HasSubstr("a cost term may be missing")));
}

// With the mass c times as large, the same movement takes c times the force, so effort's weight is 1 / c^2 as large.
TEST(Fit, CarriesADoubtAboutTheScaleOfForceIntoTheIntervals) {
  const auto trials = Demonstrate(Slide(""), {.commands_recorded = false});
  std::string plant = kSlider;
  const Learnt learnt = Learning(Slide("", plant.insert(1, "uncertainty: [{mass: 2.4}], ")), trials);
  const double widest = std::pow(1.2, 2 * 1.96);
  EXPECT_NEAR(learnt.weights[1], 0.2 / 8.2, 1e-5);
  EXPECT_NEAR(learnt.low[1], 0.2 / widest / (8 + 0.2 / widest), 1e-3);
  EXPECT_NEAR(learnt.high[1], 0.2 * widest / (8 + 0.2 * widest), 3e-3);
}

TEST(Mwal, TakesThePapersStepWithTheSignForCosts) {
  model::Task task = Slide("");
  const auto mean_terms = [&] {
    Vector sum = Vector::Zero(2);
    for (const planning::Plan& plan : testing::Plans(task)) sum += plan.terms;
    return sum.normalized().eval();
  };
  const auto trials = Demonstrate(task);
  const Vector expert = mean_terms();
  task.costs[0].weight = task.costs[1].weight;
  const double beta = 1 / (1 + std::sqrt(2 * std::log(2) / 10));
  const Vector expected = (3 * (expert - mean_terms())).unaryExpr([&](double power) { return std::pow(beta, power); });
  const Learnt learnt = Learning(task, trials, {.method = Method::kMwal, .iterations = 10, .rate = 3});
  ASSERT_EQ(learnt.history.rows(), 11);
  EXPECT_EQ(learnt.history(0, 0), 0.5);
  EXPECT_NEAR(learnt.history(1, 0), expected[0] / expected.sum(), 1e-4);
  EXPECT_GT(learnt.history(1, 0), 0.5);
}

TEST(Mwal, IsStableByDefaultAndAsGoodAsThePapers) {
  for (const auto& [name, papers_error] : {std::pair("hit-sea", 0.0941), {"punch-muscle-arm", 0.1682}}) {
    const Learnt learnt = Learning(Example(name), Demonstrate(Example(name)), {.method = Method::kMwal});
    EXPECT_LT(Error(Example(name), learnt), papers_error);
    EXPECT_THAT(learnt.failures, IsEmpty());
  }
  const Learnt stiff = Learning(Slide(""), Demonstrate(Slide("")), {.method = Method::kMwal});
  EXPECT_LT(Error(Slide(""), stiff), 5e-3);
}

TEST(Learn, ReportsEveryIterationAndCanBeCancelled) {
  const model::Task task = Slide("");
  const auto trials = Demonstrate(task, {.position_noise = 0.01});
  for (const Method method : {Method::kFit, Method::kMwal}) {
    std::vector<Vector> heard;
    const Learnt learnt = testing::Unwrap(Learn(task, trials, {.method = method}, testing::SharedCompiler(), nullptr,
                                                [&](const Vector& weights) { heard.push_back(weights); }));
    EXPECT_EQ(heard.size(), learnt.history.rows());
    EXPECT_EQ(heard.back(), learnt.weights);
    int calls = 0;
    const auto stop_soon = [&](const Progress&) { return ++calls < 30; };
    EXPECT_TRUE(
        absl::IsCancelled(Learn(task, trials, {.method = method}, testing::SharedCompiler(), stop_soon).status()));
  }
}

TEST(Learn, RefusesTrialsThatShowNoMovement) {
  const model::Task task = Slide("");
  EXPECT_THAT(TryLearning(task, {}).status().ToString(), HasSubstr("no trial"));
  std::vector<PlantTrial> trials = Demonstrate(task);
  std::ranges::fill(trials[1].states.origins, Origin::kAbsent);
  EXPECT_THAT(TryLearning(task, trials).status().ToString(), HasSubstr("holds no state of the plant 'slider'"));
  trials[0].times.conservativeResize(2);
  EXPECT_THAT(TryLearning(task, trials).status().ToString(), HasSubstr("it has 2 samples"));
}

}  // namespace
}  // namespace understudy::learning

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "identification/synthetic.h"
#include "support/files.h"

namespace understudy::identification {
namespace {

using recording::kMissing;
using recording::Origin;
using ::testing::HasSubstr;
using testing::Unwrap;

const Options kBoth = {.fit = {"gravity", "damping"}};

void ExpectPendulum(const Identification& result, double tolerance) {
  EXPECT_TRUE(result.converged);
  EXPECT_NEAR(result.parameters[0].value, 30, 30 * tolerance);
  EXPECT_NEAR(result.parameters[1].value, 0.4, 0.4 * tolerance);
  EXPECT_EQ(result.parameters[1].standing, Standing::kFitted);
  EXPECT_TRUE(result.ambiguities.empty());
}

TEST(Fit, FindsAPendulumFromGuessesFarOff) {
  auto trials = Synthesise(Pendulum(), {.rows = 1500, .start = 2});
  AddNoise(trials, 0, 0.002, 1);
  Forget(trials, 1);
  for (const auto& [gravity, damping] : {std::pair(1.0, 0.0), {300.0, 10.0}, {-5.0, 0.001}, {0.0, -0.1}}) {
    Options options = kBoth;
    options.values = {{"gravity", gravity}, {"damping", damping}};
    const Identification result = Unwrap(IdentifyText(kPendulum, trials, options));
    ExpectPendulum(result, 0.005);
    EXPECT_NEAR(result.noise[0], 0.002, 0.0002);
  }
}

TEST(Fit, RecognisesTheIntegratorThatWroteAFile) {
  const Identification euler = Unwrap(IdentifyText(kPendulum, Synthesise(Pendulum(), {.substeps = 0}), kBoth));
  ExpectPendulum(euler, 1e-8);
  EXPECT_EQ(euler.integrator, model::Integrator::kEuler);

  const Identification rk4 =
      Unwrap(IdentifyText(kPendulum, Synthesise(Pendulum(), {.rows = 60, .interval = 0.1, .substeps = 1}), kBoth));
  ExpectPendulum(rk4, 1e-8);
  EXPECT_EQ(rk4.integrator, model::Integrator::kRk4);
  EXPECT_EQ(rk4.substeps, 1);

  auto noisy = Synthesise(Pendulum(), {.trials = 3, .interval = 0.02, .substeps = 0});
  AddNoise(noisy, 0, 0.005, 1);
  AddNoise(noisy, 1, 0.05, 1);
  ExpectPendulum(Unwrap(IdentifyText(kPendulum, noisy, kBoth)), 0.01);
}

TEST(Fit, UsesTheIntegratorThatItIsTold) {
  Options options = kBoth;
  options.integrator = model::Integrator::kEuler;
  const Identification result = Unwrap(IdentifyText(kPendulum, Synthesise(Pendulum(), {.start = 0.1}), options));
  // An Euler step takes gravity * interval from the damping, which the fit must put back.
  EXPECT_NEAR(result.parameters[1].value, 0.4 + (30 * 0.01), 0.01);
}

TEST(Fit, TakesSubstepsBetweenCoarseUnevenSamples) {
  const auto trials = Synthesise(Pendulum(), {.rows = 60, .interval = 0.15, .jitter = 0.6, .substeps = 100});
  const Identification result = Unwrap(IdentifyText(kPendulum, trials, kBoth));
  ExpectPendulum(result, 1e-4);
  EXPECT_GT(result.substeps, 1);
}

TEST(Fit, HandlesAStiffPlant) {
  const Truth truth = {[](double q, double qd, const auto& u) { return 2000 * (5 * (u[0] - q) - qd); },
                       [](double t, int) { return Truth::Controls{std::sin(4 * t), 0}; }};
  auto trials = Synthesise(truth, {.substeps = 50});
  Forget(trials, 1);
  const Identification result = Unwrap(IdentifyText(R"(
name: stiff
parameters: {rate: 2}
states: [{name: q}, {name: qd}]
controls: [{name: u}, {name: spare}]
dynamics: {q: qd, qd: 2000 * (rate*(u - q) - qd)}
)",
                                                    trials, {.fit = {"rate"}}));
  EXPECT_NEAR(result.parameters[0].value, 5, 1e-4);
}

TEST(Fit, WeighsEachChannelByItsOwnNoise) {
  auto trials = Synthesise(Pendulum(), {.trials = 2});
  AddNoise(trials, 0, 0.5, 1);
  AddNoise(trials, 1, 0.005, 1);
  const Identification result = Unwrap(IdentifyText(kPendulum, trials, kBoth));
  ExpectPendulum(result, 0.003);
  EXPECT_NEAR(result.noise[0], 0.5, 0.05);
  EXPECT_NEAR(result.noise[1], 0.005, 0.0005);
}

TEST(Fit, NeedsOnlyAnOutputAndToleratesMissingSamples) {
  Truth truth = Pendulum();
  truth.outputs = 1;
  auto trials = Synthesise(truth, {.trials = 2, .rows = 400});
  for (recording::PlantTrial& trial : trials) {
    trial.outputs = {0.3 * trial.states.values.col(0).array().sin(), {Origin::kMeasured}};
    for (int k = 0; k < 400; ++k) {
      if (k % 3 == 0 || (k > 100 && k < 160)) trial.outputs.values(k, 0) = kMissing;
    }
  }
  Forget(trials, 0);
  Forget(trials, 1);
  ExpectPendulum(Unwrap(IdentifyText(kPendulum + "outputs: {x: 0.3*sin(q)}", trials, kBoth)), 1e-4);
}

TEST(Fit, KeepsSegmentsShortOnAChaoticPlant) {
  const Truth truth = {[](double q, double qd, const auto& u) { return -std::sin(q) - (0.5 * qd) + u[0]; },
                       [](double t, int) { return Truth::Controls{1.2 * std::cos(2 * t / 3), 0}; }};
  auto trials = Synthesise(truth, {.rows = 8000, .interval = 0.1});
  AddNoise(trials, 0, 0.01, 1);
  DeriveVelocity(trials);
  const Identification result = Unwrap(IdentifyText(R"(
name: driven
parameters: {gravity: 2, damping: 0.2}
states: [{name: q}, {name: qd}]
controls: [{name: u}, {name: spare}]
dynamics: {q: qd, qd: u - gravity*sin(q) - damping*qd}
)",
                                                    trials, kBoth));
  EXPECT_TRUE(result.converged);
  EXPECT_NEAR(result.parameters[0].value, 1, 3 * result.parameters[0].standard_error);
  EXPECT_NEAR(result.parameters[1].value, 0.5, 3 * result.parameters[1].standard_error);
  EXPECT_LT(result.parameters[0].standard_error, 0.001);
  EXPECT_LT(result.predictions[0].horizon, 60);
}

TEST(Fit, StaysWithinBounds) {
  Options options = kBoth;
  options.bounds["damping"] = {.min = 0.5, .max = 0.8};
  const Identification result = Unwrap(IdentifyText(kPendulum, Synthesise(Pendulum(), {}), options));
  EXPECT_TRUE(result.converged);
  EXPECT_EQ(result.parameters[1].value, 0.5);
  EXPECT_EQ(result.parameters[1].standing, Standing::kAtBound);
  EXPECT_NEAR(result.parameters[0].value, 30, 0.3);
}

TEST(HeldOut, TrialsDoNotShapeTheirOwnPrediction) {
  auto trials = Synthesise(Pendulum(), {.trials = 3});
  const Identification same = Unwrap(IdentifyText(kPendulum, trials, kBoth));
  ASSERT_TRUE(same.held_out);
  ASSERT_EQ(same.predictions.size(), 1);
  EXPECT_EQ(same.predictions[0].trial, "trial 2");
  EXPECT_NEAR(same.predictions[0].horizon, 1.99, 1e-9);
  EXPECT_LT(same.predictions[0].errors[0], 1e-5);

  // The last trial is now of a pendulum that swings 10% more slowly.
  const Matrix expected = trials[2].states.values;
  trials[2] =
      Synthesise({[](double q, double qd, const auto&) { return (-24 * std::sin(q)) - (0.4 * qd); }}, {.trials = 3})[2];
  const double apart = (trials[2].states.values - expected).col(0).norm() / std::sqrt(200);
  EXPECT_NEAR(Unwrap(IdentifyText(kPendulum, trials, kBoth)).predictions[0].errors[0], apart, 0.15 * apart);
}

TEST(HeldOut, IsTheTailOfASingleTrialOrNothing) {
  const auto trials = Synthesise(Pendulum(), {.rows = 300});
  EXPECT_EQ(Unwrap(IdentifyText(kPendulum, trials, kBoth)).predictions[0].trial, "trial 0, from 2 s");
  Options options = kBoth;
  options.hold_out = 0;
  EXPECT_FALSE(Unwrap(IdentifyText(kPendulum, trials, options)).held_out);
}

TEST(Identify, NamesWhatIsWrongWithItsInput) {
  const auto trials = Synthesise(Pendulum(), {});
  const auto error = [](const std::string& plant, const auto& data, const Options& options) {
    return std::string(IdentifyText(plant, data, options).status().message());
  };
  EXPECT_THAT(error(kPendulum, trials, {.fit = {"gravty"}}), HasSubstr("did you mean 'gravity'"));
  EXPECT_THAT(error(kPendulum, trials, {.fit = {"gravity"}, .measured = {"gravity"}}), HasSubstr("both fitted and"));
  EXPECT_THAT(error(kPendulum, trials, {.fit = {"gravity"}, .bounds = {{"gravity", {2, 1}}}}),
              HasSubstr("lower bound"));
  EXPECT_THAT(error(kPendulum, Synthesise(Pendulum(), {.rows = 2}), kBoth), HasSubstr("hold 4 samples"));

  const std::string driven =
      "name: d\nparameters: {m: 0}\nstates: [{name: q}, {name: qd}]\ncontrols: [{name: u}, {name: v}]\n"
      "dynamics: {q: qd, qd: u/m}";
  Truth truth = Pendulum();
  truth.controls = [](double, int) { return Truth::Controls{1, 0}; };
  auto pushed = Synthesise(truth, {});
  EXPECT_THAT(error(driven, pushed, {.fit = {"m"}}), HasSubstr("cannot be simulated along the recordings"));
  pushed[0].controls.values(50, 0) = kMissing;
  EXPECT_THAT(error(driven, pushed, {.fit = {"m"}}),
              HasSubstr("trial 0: the control 'u' is not recorded at t = 0.5 s"));
}

TEST(Identify, CanBeCancelledAtAnyStage) {
  const auto trials = Synthesise(Pendulum(), {.trials = 3});
  int total = 0;
  Unwrap(IdentifyText(kPendulum, trials, kBoth, [&](const Progress&) { return ++total > 0; }));
  for (int allowed = 0; allowed < total; allowed += 1 + (total / 40)) {
    int calls = 0;
    const auto result = IdentifyText(kPendulum, trials, kBoth, [&](const Progress&) { return calls++ < allowed; });
    EXPECT_TRUE(absl::IsCancelled(result.status())) << allowed;
  }
}

}  // namespace
}  // namespace understudy::identification

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "identification/synthetic.h"
#include "support/files.h"

namespace understudy::identification {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using ::testing::Not;
using testing::Unwrap;

const std::string kWrist = testing::RepositoryFile("server/model/plants/muscle-wrist.yaml").text;
const double kOneDeviation = std::pow(3, 1 / 1.96);

// The built-in wrist with muscles that are 1.5 times as strong.
double Torque(double q, double qd, const Truth::Controls& u) {
  const double f1 = ((810.8 + 1621.6 * u[0]) * (0.05 * u[0] - 0.025 * q)) - ((54.1 + 108.1 * u[0]) * 0.025 * qd);
  const double f2 = ((810.8 + 1621.6 * u[1]) * (0.05 * u[1] + 0.025 * q)) + ((54.1 + 108.1 * u[1]) * 0.025 * qd);
  return 1.5 * 0.025 * (f1 - f2);
}

std::vector<recording::PlantTrial> WristTrials() {
  const Truth truth = {[](double q, double qd, const auto& u) { return (Torque(q, qd, u) - 0.005 * qd) / 0.0045125; },
                       [](double t, int trial) {
                         return Truth::Controls{0.4 + (0.4 * std::sin((20 * t) + trial)),
                                                0.3 + (0.3 * std::cos((31 * t) + (2 * trial)))};
                       },
                       3};
  auto trials = Synthesise(truth, {.trials = 5, .interval = 0.002, .start = 0.3});
  AddNoise(trials, 0, 0.002, 1);
  DeriveVelocity(trials);
  return trials;
}

// The factor by which a doubt changes a parameter.
double Factor(const model::Plant& plant, const model::Doubt& doubt, const std::string& name) {
  for (const auto& [index, value] : doubt.values) {
    if (plant.parameters[index].name == name) return value / plant.parameters[index].value;
  }
  return 1;
}

TEST(Unseen, AScaleThatRestsOnAnUnfittedGuessIsNamedAndCarried) {
  const Identification result = Unwrap(IdentifyText(kWrist, WristTrials(), {.fit = {"gk", "k0", "gb", "b0"}}));
  EXPECT_NEAR(result.parameters[0].value, 1.5 * 1621.6, 3 * result.parameters[0].standard_error);
  EXPECT_LT(result.parameters[0].standard_error, 50);
  ASSERT_THAT(result.ambiguities, Not(IsEmpty()));
  EXPECT_EQ(result.ambiguities[0].measure, "inertia");
  EXPECT_FALSE(result.ambiguities[0].held);
  EXPECT_THAT(result.ambiguities[0].changes, Contains("torque"));
  for (const std::string name : {"inertia", "gk", "k0", "gb"}) {
    EXPECT_NEAR(Factor(result.plant, result.plant.uncertainty[0], name), kOneDeviation, 1e-4) << name;
  }
  EXPECT_EQ(Factor(result.plant, result.plant.uncertainty[0], "gr"), 1);
}

TEST(Unseen, MeasuringTheNamedParameterSettlesTheScale) {
  const Identification result = Unwrap(
      IdentifyText(kWrist, WristTrials(), {.fit = {"gk", "k0", "gb", "b0"}, .measured = {"inertia", "friction"}}));
  for (const Ambiguity& ambiguity : result.ambiguities) EXPECT_THAT(ambiguity.changes, Not(Contains("torque")));
}

TEST(Unseen, SoDoesRecordingTheTorque) {
  auto trials = WristTrials();
  for (int i = 0; i < trials.size(); ++i) {  // Once a trial, at its start, is enough.
    const Matrix& u = trials[i].controls.values;
    trials[i].outputs.origins[2] = recording::Origin::kMeasured;
    trials[i].outputs.values(0, 2) = Torque(0.3 * (1 - 0.2 * i), 0, {u(0, 0), u(0, 1)});
  }
  const Identification result =
      Unwrap(IdentifyText(kWrist, trials, {.fit = {"inertia", "gk", "k0", "gb", "b0"}, .values = {{"inertia", 0.01}}}));
  EXPECT_EQ(result.parameters[0].standing, Standing::kFitted);
  EXPECT_NEAR(result.parameters[0].value, 0.0045125, 0.0002);
}

TEST(Unseen, FittingEverythingHoldsOneParameterOfEachDirectionAtItsGuess) {
  const Identification result = Unwrap(
      IdentifyText(kWrist, WristTrials(), {.fit = {"inertia", "friction", "arm", "gk", "k0", "gb", "b0", "gr"}}));
  EXPECT_TRUE(result.converged);
  ASSERT_EQ(result.ambiguities.size(), 3);
  EXPECT_EQ(result.ambiguities[0].measure, "inertia");
  EXPECT_THAT(result.ambiguities[0].with, IsSupersetOf({"gk", "k0", "gb", "b0"}));
  EXPECT_EQ(result.ambiguities[1].measure, "friction");
  EXPECT_THAT(result.ambiguities[1].with, ElementsAre("b0"));
  EXPECT_EQ(result.parameters[0].standing, Standing::kHeld);
  EXPECT_EQ(result.parameters[0].value, 0.0045125);
  EXPECT_EQ(result.parameters[3].standing, Standing::kTied);
  EXPECT_GT(result.parameters[3].standard_error, 0.7 * result.parameters[3].value);
}

TEST(Unseen, AProductAndAnIdleParameterDoNotWander) {
  const Identification result =
      Unwrap(IdentifyText(R"(
name: pendulum
parameters: {g: 9, length: 1, damping: 1, idle: 7}
states: [{name: q}, {name: qd}]
dynamics: {q: qd, qd: -g/length*sin(q) - damping*qd}
)",
                          Synthesise(Pendulum(), {}), {.fit = {"g", "length", "damping", "idle"}}));
  EXPECT_NEAR(result.parameters[0].value, 30, 1e-4);
  EXPECT_EQ(result.parameters[0].standing, Standing::kTied);
  EXPECT_EQ(result.parameters[1].value, 1);
  EXPECT_EQ(result.parameters[2].standing, Standing::kFitted);
  EXPECT_EQ(result.parameters[3].value, 7);
  ASSERT_EQ(result.ambiguities.size(), 2);
  EXPECT_THAT(result.ambiguities[0].with, ElementsAre("g"));
  EXPECT_EQ(result.ambiguities[1].measure, "idle");
  EXPECT_THAT(result.ambiguities[1].with, IsEmpty());
}

TEST(Unseen, ParametersThatOnlyLargerSwingsWouldSeparateAreNamed) {
  auto trials = Synthesise(Pendulum(), {.start = 0.05});
  AddNoise(trials, 0, 0.002, 1);
  Forget(trials, 1);
  const Identification result = Unwrap(IdentifyText(R"(
name: pendulum
parameters: {gravity: 20, spring: 4}
states: [{name: q}, {name: qd}]
dynamics: {q: qd, qd: -gravity*sin(q) - spring*q - 0.4*qd}
)",
                                                    trials, {.fit = {"gravity", "spring"}}));
  ASSERT_EQ(result.ambiguities.size(), 1);
  EXPECT_EQ(result.parameters[1].value, 4);
  EXPECT_NEAR(result.parameters[0].value, 26, 0.2);
}

TEST(Unseen, AParameterWithoutADerivativeHidesNoOther) {
  const Identification result =
      Unwrap(IdentifyText(R"(
name: pendulum
parameters: {mass: 2, weight: 20, power: 1}
states: [{name: q}, {name: qd}]
outputs: {torque: -weight*sin(q)}
dynamics: {q: qd, qd: torque/mass - 0.4*qd^power}
)",
                          Synthesise({Pendulum().acceleration, {}, 1}, {}), {.fit = {"weight"}}));
  EXPECT_NEAR(result.parameters[0].value, 60, 1e-3);
  ASSERT_EQ(result.ambiguities.size(), 1);
  EXPECT_THAT(result.ambiguities[0].changes, ElementsAre("torque"));
}

TEST(Unseen, EarlierDoubtsSurviveUnlessTheyAreSettled) {
  const Identification result = Unwrap(IdentifyText(R"(
name: pendulum
parameters: {gravity: 10, damping: 0.4, width: 1}
states: [{name: q}, {name: qd}]
dynamics: {q: qd, qd: -gravity*sin(q) - damping*qd}
uncertainty: [{gravity: 15}, {width: 1.5}]
)",
                                                    Synthesise(Pendulum(), {}), {.fit = {"gravity"}}));
  ASSERT_EQ(result.plant.uncertainty.size(), 1);
  EXPECT_EQ(Factor(result.plant, result.plant.uncertainty[0], "width"), 1.5);
}

}  // namespace
}  // namespace understudy::identification

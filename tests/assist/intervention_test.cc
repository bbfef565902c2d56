// What the filter does about estimates, rate limits, scans and a person on board, on plants with closed forms.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <numbers>

#include "assist/filter.h"
#include "simulation/normal_stream.h"
#include "support/allocations.h"
#include "support/files.h"
#include "support/tasks.h"

namespace understudy::assist {
namespace {

using simulation::Authority;
using simulation::Position;
using simulation::Reason;
using testing::SharedCompiler;
using testing::Unwrap;

constexpr double kTick = 0.02;

Filter FilterOf(const std::string& scene, const std::string& plant, double time_scale) {
  const auto world = Unwrap(simulation::World::Create(
      Unwrap(model::ReadScene({"scene.yaml", "name: s\nplant: p\nrate: 50\nmargin: 0.1\n" + scene},
                              {"plant.yaml", "name: p\n" + plant})),
      SharedCompiler()));
  return Filter(Unwrap(Safeguard::Create(world, time_scale, SharedCompiler())));
}

// A unit mass with a unit force, on a rail that ends at 10.
Filter Rail(const std::string& scene = "", const std::string& force = "") {
  return FilterOf("body: [{at: [x], radius: 0.1}]\nlimits: {ends: 10 - abs(x)}\n" + scene,
                  fmt::format("states: [{{name: x}}, {{name: v}}]\ndynamics: {{x: v, v: force}}\n"
                              "controls: [{{name: force, min: -1, max: 1{}}}]",
                              force),
                  1);
}

// The same in each of three dimensions, in empty space.
Filter Space(const std::string& scene = "") {
  return FilterOf("body: [{at: [x, y, z], radius: 0.2}]\n" + scene, R"(
states: [{name: x}, {name: y}, {name: z}, {name: u}, {name: v}, {name: w}]
controls: [{name: a, min: -1, max: 1}, {name: b, min: -1, max: 1}, {name: c, min: -1, max: 1}]
dynamics: {x: u, y: v, z: w, u: a, v: b, w: c})",
                  1);
}

// Masses under the filter: their places, then their speeds.
struct Masses {
  simulation::Decision Step(const std::vector<double>& input) {
    tick.state = state;
    tick.input = input;
    const simulation::Decision decision = filter.Decide(tick);
    const size_t m = decision.control.size();
    for (size_t i = 0; i < m; ++i) {
      state[i] += kTick * (state[m + i] + kTick * decision.control[i] / 2);
      state[m + i] += kTick * decision.control[i];
    }
    for (simulation::Obstacle& obstacle : obstacles) obstacle.at[0] += kTick * obstacle.velocity[0];
    tick.time += kTick;
    return decision;
  }

  Filter filter;
  std::vector<double> state;
  std::vector<simulation::Obstacle> obstacles;
  simulation::Tick tick{.obstacles = obstacles};
};

TEST(Allowance, KeepsThatMuchMoreClearance) {
  for (const double allowance : {0.0, 0.5}) {
    Masses mass{Rail(), {7, 0}};
    mass.tick.allowance = allowance;
    double furthest = 0;
    for (int k = 0; k < 500; ++k) {
      mass.Step({1});
      furthest = std::max(furthest, mass.state[0]);
    }
    EXPECT_NEAR(furthest, 10 - 0.1 - allowance, 0.05);
  }
}

TEST(MaxRate, BackupsKeepToItAndBeginSoonEnough) {
  constexpr double kRate = 0.5;  // Reversing the force takes four seconds.
  Masses mass{Rail("", ", max_rate: 0.5"), {-5, 0}};
  double force = 0;
  for (int k = 0; k < 1500; ++k) {
    const simulation::Decision decision = mass.Step({std::min(1.0, force + (kRate * kTick))});
    ASSERT_LE(std::abs(decision.control[0] - std::exchange(force, decision.control[0])), kRate * kTick * (1 + 1e-9));
    ASSERT_LT(mass.state[0], 9.95) << k;
  }
  EXPECT_GT(mass.state[0], 9);
}

// A unit mass's jerk is the rate of its force.
TEST(Jerk, BoundsTakingOverAndHandingBackButNotThePilot) {
  for (const std::string by : {"switching", "nearest"}) {
    Masses mass{Rail("intervention: {jerk: 2, by: " + by + "}"), {0, 0}};
    simulation::NormalStream random;
    double force = 0;
    double input = 1;
    double most = 0;
    bool piloted = true;
    int handed_back = 0;
    for (int k = 0; k < 4000; ++k) {
      if (k % 200 == 199) input = random.Uniform() < 0.7 ? 1 : -0.2;
      const simulation::Decision decision = mass.Step({input});
      const double jerk = std::abs(decision.control[0] - std::exchange(force, decision.control[0])) / kTick;
      const bool human = decision.authority == Authority::kHuman;
      if (!human || !piloted) most = std::max(most, jerk);
      handed_back += human && !piloted ? 1 : 0;
      piloted = human;
      ASSERT_TRUE(k > 0 || force == 1);
      ASSERT_LT(std::abs(mass.state[0]), 9.95) << by;
    }
    EXPECT_NEAR(most, 2, 1e-3) << by;
    EXPECT_GT(handed_back, 1) << by;
    mass.Step({});
    EXPECT_NEAR(mass.filter.LastFallback().rates[0], 2, 1e-3);
  }
}

TEST(Jerk, GivesWayToACollision) {
  Masses mass{Rail("intervention: {jerk: 0.5}"), {9, 1.2}};
  EXPECT_EQ(mass.Step({0}).control[0], -1);
  EXPECT_TRUE(mass.filter.LastFallback().rates.empty());
}

TEST(Nearest, ChangesTheControlFarLessAbruptly) {
  const auto roughness = [](const std::string& by) {
    Masses mass{Space("limits: {wall: 4 - x}\nintervention: {by: " + by + "}"), std::vector<double>(6)};
    double sum = 0;
    double force = 1;
    for (int k = 0; k < 400; ++k) {
      const simulation::Decision decision = mass.Step({1, 0, 0});
      sum += std::abs(decision.control[0] - std::exchange(force, decision.control[0]));
      EXPECT_LT(mass.state[0], 3.95);
    }
    EXPECT_GT(mass.state[0], 3.7);
    return sum;
  };
  EXPECT_LT(roughness("nearest"), roughness("switching") / 3);
}

TEST(Nearest, LeavesAloneAControlThatDoesNoHarm) {
  Masses mass{Space("limits: {wall: 4 - x}\nintervention: {by: nearest}"), std::vector<double>(6)};
  simulation::Decision decision;
  while (decision.authority == Authority::kHuman && mass.state[0] < 4) decision = mass.Step({1, 0.3, 0});
  EXPECT_EQ(decision.reason, Reason::kNearest);
  EXPECT_LT(decision.control[0], 1);
  EXPECT_EQ(decision.control[1], 0.3);
}

// The fastest that a mass at rest is moved while a ball comes straight at it, and its least clearance.
std::pair<double, double> Dodge(const std::string& scene, bool brake_only) {
  Masses mass{Space(scene), std::vector<double>(6), {{.at = {4, 0, 0}, .velocity = {-1, 0, 0}, .radius = 0.2}}};
  mass.tick.brake_only = brake_only;
  double fastest = 0;
  double least = model::kUnlimited;
  for (int k = 0; k < 300; ++k) {
    least = std::min(least, mass.Step({}).clearance);
    fastest = std::max(fastest, std::hypot(mass.state[3], mass.state[4], mass.state[5]));
  }
  return {fastest, least};
}

TEST(Speed, BoundsAnEscape) {
  EXPECT_GT(Dodge("", false).first, 0.3);
  const auto [fastest, least] = Dodge("intervention: {speed: 0.2}", false);
  EXPECT_LT(fastest, 0.2 * 1.01);
  EXPECT_GT(least, 0.05);
}

TEST(DeadMan, ReleasedItOnlyBrakesAndHeldItEvades) {
  EXPECT_EQ(Dodge("dead_man: brake", true).first, 0);
  EXPECT_GT(Dodge("dead_man: brake", false).second, 0);
}

TEST(DeadMan, NoInputCountsOnAnEscapeThatAReleaseWouldForbid) {
  const auto decide = [](const std::string& scene) {
    // It can no longer stop before the post, but it can swerve.
    Masses mass{Space(scene), {0, 0, 0, 2, 0, 0}, {{.at = {2.5, 0, 0}, .radius = 0.1}}};
    return mass.Step({0, 0, 0}).reason;
  };
  EXPECT_EQ(decide("dead_man: evade"), Reason::kSafe);
  EXPECT_EQ(decide("dead_man: brake"), Reason::kNoBackup);
}

TEST(DeadMan, ARobotJustInsideTheMarginMayLeaveButNotComeNearer) {
  for (const double input : {-0.02, 0.02}) {
    Masses mass{Rail("dead_man: brake"), {9.92, 0}};
    const simulation::Decision decision = mass.Step({input});
    EXPECT_EQ(decision.reason, input < 0 ? Reason::kSafe : Reason::kUnsafe);
  }
}

TEST(Sweep, AFastBodyCannotStepOverAPoint) {
  simulation::Scan scan(1, 0.01);
  const std::array<simulation::View, 2> views = {
      {{Position::Zero(), Position::UnitX(), 1, 50}, {Position(9, 0, 0), Position::UnitX(), 2 * std::numbers::pi, 50}}};
  Filter filter = Rail();
  for (int i = 0; i < 50; ++i) {
    // Braking from 2 takes at least 2, in steps of up to 0.67.
    scan.Set(views, std::array<simulation::ScanPoint, 1>{{{Position(0.5 + (i * 0.03), 0, 0)}}}, {});
    filter.Reset();
    EXPECT_FALSE(filter.Decide({.state = std::array{0.0, 2.0}, .scan = &scan}).certified) << i;
  }
}

TEST(Sweep, NeitherPilotNorBackupLeavesTheConeThatWasSeenAndNothingAllocates) {
  constexpr double kHalfAngle = 0.6;
  const Position apex(-2, 0, 0);
  simulation::Scan scan(3, 0.01);
  scan.Set(std::array<simulation::View, 1>{{{apex, Position::UnitX(), 2 * kHalfAngle, 4}}}, {}, {});
  Masses mass{Space("intervention: {by: nearest}"), std::vector<double>(6)};
  mass.tick.scan = &scan;
  simulation::NormalStream random;
  std::vector<double> input(3);
  double least = model::kUnlimited;
  const int64_t before = testing::Allocations();
  for (int k = 0; k < 1500; ++k) {
    if (k % 150 == 0) std::ranges::generate(input, [&] { return (2 * random.Uniform()) - 1; });
    mass.Step(input);
    mass.filter.LastFallback();
    const Position offset = Position(mass.state.data()) - apex;
    const double to_side = offset.norm() * std::sin(kHalfAngle - std::acos(offset.normalized().x()));
    least = std::min(least, std::min(4 - offset.norm(), to_side) - 0.2);
  }
  EXPECT_EQ(testing::Allocations(), before);
  EXPECT_GT(least, 0);
  EXPECT_LT(least, 0.15);
}

}  // namespace
}  // namespace understudy::assist

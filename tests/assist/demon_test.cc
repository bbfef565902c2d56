#include "assist/demon.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "assist/methods.h"
#include "support/allocations.h"
#include "support/files.h"
#include "support/tasks.h"

namespace understudy::assist {
namespace {

using simulation::Authority;
using simulation::Reason;
using ::testing::ElementsAre;
using testing::Unwrap;
using Pair = std::array<double, 2>;

// Its sticks are centred on lift = 3 and push = 0, and no lift is as low as zero.
std::shared_ptr<const simulation::World> Puck() {
  const Source plant{"puck.yaml", R"(
name: puck
states: [{name: x}, {name: y}, {name: vx}, {name: vy}]
controls: [{name: push, min: -20, max: 20}, {name: lift, min: 1, max: 5}]
dynamics: {x: vx, y: vy, vx: push/10, vy: lift - 3})"};
  const Source scene{"yard.yaml", R"(
name: yard
plant: puck
rate: 50
body: [{at: [x, y], radius: 0.1}]
limits: {floor: y, wall: 10 - x}
margin: 0.1
start: {x: 0, y: 5}
time_limit: 10)"};
  return Unwrap(simulation::World::Create(Unwrap(model::ReadScene(scene, plant)), testing::SharedCompiler()));
}

class Steady final : public Autonomy {
  void Act(const simulation::Tick&, std::span<double> control) override {
    std::ranges::copy(Pair{10, 4}, control.begin());
  }
  void Reset() override {}
};

std::vector<double> ControlOf(const simulation::Decision& decision) {
  return {decision.control.begin(), decision.control.end()};
}

TEST(Demon, FollowsAlgorithmOneInStickUnits) {
  Demon demon(Puck(), std::make_unique<Steady>(), 1);
  const auto decide = [&](double height, std::span<const double> input) {
    return demon.Decide({.state = std::array{0.0, height, 0.0, 0.0}, .input = input});
  };
  // The autonomy's stick is (0.5, 0.5). In the plant's units the first two products would have the other sign.
  const simulation::Decision agreed = decide(1, Pair{-10, 4.5});
  EXPECT_THAT(ControlOf(agreed), ElementsAre(-10, 4.5));
  EXPECT_EQ(agreed.authority, Authority::kHuman);
  EXPECT_FALSE(agreed.certified);
  const simulation::Decision disagreed = decide(1, Pair{10, 1.5});
  EXPECT_THAT(ControlOf(disagreed), ElementsAre(0, 1));
  EXPECT_EQ(disagreed.authority, Authority::kNobody);
  EXPECT_EQ(decide(1, Pair{10, 2}).reason, Reason::kAgreed);  // At right angles.

  const simulation::Decision close = decide(0.99, Pair{-10, 4.5});
  EXPECT_THAT(ControlOf(close), ElementsAre(10, 4));
  EXPECT_EQ(close.reason, Reason::kTooClose);
  EXPECT_DOUBLE_EQ(close.clearance, 0.99);
  const simulation::Decision alone = decide(5, {});
  EXPECT_THAT(ControlOf(alone), ElementsAre(10, 4));
  EXPECT_EQ(alone.reason, Reason::kNoInput);
}

TEST(Methods, NonePassesTheInputAndHoldsTheRestWithoutOne) {
  const auto none = Unwrap(MakeArbiter(Method::kNone, {}, Puck(), nullptr, testing::SharedCompiler()));
  const std::array state = {0.0, 0.01, 0.0, -9.0};
  EXPECT_THAT(ControlOf(none->Decide({.state = state, .input = Pair{7, 1}})), ElementsAre(7, 1));
  const simulation::Decision alone = none->Decide({.state = state});
  EXPECT_NEAR(alone.control[1], 3, 1e-6);
  EXPECT_EQ(alone.reason, Reason::kNoInput);
  EXPECT_FALSE(MakeArbiter(Method::kMda, {.epsilon = NAN}, Puck(), nullptr, testing::SharedCompiler()).ok());
}

class Autonomies : public ::testing::TestWithParam<AutonomyKind> {
 protected:
  std::unique_ptr<simulation::Arbiter> demon_ =
      Unwrap(MakeArbiter(Method::kMda, {.autonomy = GetParam()}, Puck(), nullptr, testing::SharedCompiler()));
};

// Left alone it would hit the floor after a second, and the wall after four. Full lift stops it in 0.25.
TEST_P(Autonomies, KeepsAFallingPuckOffTheFloorAndTheWallWithoutAllocating) {
  std::array state = {8.0, 1.0, 0.5, -1.0};
  const int64_t before = testing::Allocations();
  for (int tick = 0; tick < 1000; ++tick) {
    const std::span<const double> u = demon_->Decide({.time = 0.02 * tick, .state = state}).control;
    ASSERT_TRUE(std::abs(u[0]) <= 20 && u[1] >= 1 && u[1] <= 5);
    state[2] += 0.02 * u[0] / 10;
    state[3] += 0.02 * (u[1] - 3);
    state[0] += 0.02 * state[2];
    state[1] += 0.02 * state[3];
    ASSERT_GT(state[1], 0);
    ASSERT_LT(state[0], 10);
  }
  EXPECT_EQ(testing::Allocations(), before);
}

TEST_P(Autonomies, PushesAwayFromTheNearestOfManyObstacles) {
  std::vector<simulation::Obstacle> obstacles(20, {.at = {-8, 8}, .radius = 0.1});
  obstacles[13] = {.at = {0.3, 5}, .radius = 0.1};
  EXPECT_LT(demon_->Decide({.state = std::array{0.0, 5.0, 0.0, 0.0}, .obstacles = obstacles}).control[0], -1);
}

TEST_P(Autonomies, GivesTheTrimWhenItsPredictionOverflows) {
  const std::span<const double> u = demon_->Decide({.state = std::array{0.0, 5.0, 1e300, -1e300}}).control;
  EXPECT_NEAR(u[0], 0, 1e-6);
  EXPECT_NEAR(u[1], 3, 1e-6);
}

INSTANTIATE_TEST_SUITE_P(Demon, Autonomies, ::testing::Values(AutonomyKind::kSac, AutonomyKind::kIlqg));

}  // namespace
}  // namespace understudy::assist

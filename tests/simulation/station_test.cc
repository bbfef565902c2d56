// What a station needs of a scene: where things are, and what its gamepad does.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "simulation/floor_plan.h"
#include "simulation/gamepad.h"
#include "support/files.h"
#include "support/tasks.h"

namespace understudy::simulation {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::Pointwise;
using testing::RepositoryFile;
using testing::Unwrap;

model::Scene Builtin(const std::string& scene, const std::string& plant) {
  return Unwrap(model::ReadScene(RepositoryFile("server/model/scenes/" + scene + ".yaml"),
                                 RepositoryFile("server/model/plants/" + plant + ".yaml")));
}

model::Scene ForPuck(const std::string& more) {
  return Unwrap(model::ReadScene({"scene.yaml", "name: field\nrate: 50\nmargin: 0.1\n" + more}, {"plant.yaml", R"(
name: puck
states: [{name: east}, {name: north, max: 3}]
controls: [{name: up, min: -1, max: 3}, {name: across, min: -2, max: 2}]
dynamics: {east: across, north: up - 1})"}));
}

std::vector<double> Bounds(const Outlines& outlines) {
  Box box;
  for (const std::vector<Point>& outline : outlines) {
    for (const Point point : outline) box.Include(point);
  }
  return {box.low.x, box.low.y, box.high.x, box.high.y};
}

// By the shoelace formula; holes run the other way round.
double Area(const Outlines& outlines) {
  double twice = 0;
  for (const std::vector<Point>& outline : outlines) {
    for (size_t i = 0; i < outline.size(); ++i) {
      const Point next = outline[(i + 1) % outline.size()];
      twice += (outline[i].x * next.y) - (next.x * outline[i].y);
    }
  }
  return std::abs(twice) / 2;
}

TEST(FloorPlan, HasTheLandersLimitsAndGoalLine) {
  const FloorPlan plan(Builtin("lander-gap", "lander"));
  EXPECT_THAT(Bounds(plan.rooms.at(0)), Pointwise(DoubleNear(1e-9), {-10.0, 1.2, 10.0, 12.0}));
  EXPECT_NEAR(Bounds(plan.goal)[0], 6, 1e-9);
  EXPECT_THAT(Bounds({{plan.view.low, plan.view.high}}), Pointwise(DoubleNear(1), {-12.0, -0.95, 12.0, 14.0}));
}

TEST(FloorPlan, FindsARingShapedRoomAndASmallGoalWhateverTheStatesAreCalled) {
  const FloorPlan plan(ForPuck(R"(
body: [{at: [east + 1, north], radius: 0.1}]
limits: {outer: 2.5 - sqrt(east^2 + north^2), inner: sqrt(east^2 + north^2) - 1}
start: {east: -2}
goal: 0.15 - sqrt((east - 2)^2 + north^2))"));
  EXPECT_EQ(plan.rooms.at(0).size(), 2);
  EXPECT_NEAR(Area(plan.rooms[0]), std::numbers::pi * ((2.5 * 2.5) - 1), 0.01);
  EXPECT_THAT(Bounds(plan.goal), Pointwise(DoubleNear(0.005), {2.85, -0.15, 3.15, 0.15}));
}

TEST(FloorPlan, KeepsTheViewSmallWhereThereIsNoWall) {
  const FloorPlan plan(ForPuck("body: [{at: [east, north], radius: 0.5}]\ngoal: east - 4"));
  EXPECT_NEAR(Bounds(plan.rooms.at(0))[3], 3, 1e-9) << "the plant's own limit";
  EXPECT_LT(Bounds(plan.rooms[0])[0], -100);
  EXPECT_GT(plan.view.high.x, 4.5);
  EXPECT_LT(plan.view.size(), 10);
}

TEST(FloorPlan, HasNoWallsForAnArmAndNoViewOfNothing) {
  const FloorPlan arm(Builtin("stiffness-arm-post", "stiffness-arm"));
  EXPECT_TRUE(arm.rooms.empty());
  EXPECT_LT(arm.view.low.y, 0) << "the shoulder";
  EXPECT_GT(arm.view.high.y, 0.48) << "the post";
  EXPECT_LT(FloorPlan(ForPuck("")).view.size(), 0);
}

class Passing final : public Arbiter {
 public:
  Decision Decide(const Tick& tick) override { return {.control = tick.input}; }
  void Reset() override {}
};

// How the state differs after half a second from that with the stick centred.
std::vector<double> Effect(const model::Scene& scene, const std::vector<double>& axes) {
  const auto world = Unwrap(World::Create(scene, testing::SharedCompiler()));
  std::vector<double> effect(scene.plant.states.size());
  for (const double sign : {1, -1}) {
    Gamepad gamepad(*world);
    if (sign > 0) gamepad.Hold(axes);
    Passing arbiter;
    Stepper stepper(*world, gamepad, arbiter, {.time_limit = 0.5}, 1);
    while (!stepper.over()) stepper.Step();
    for (size_t i = 0; i < effect.size(); ++i) effect[i] += sign * stepper.now().state[i];
  }
  return effect;
}

TEST(Gamepad, MovesTheBuiltInVehiclesTheWayThatItIsPushed) {
  const model::Scene wheelchair = Builtin("wheelchair-doorway", "wheelchair");
  EXPECT_GT(Effect(wheelchair, {0, 1})[0], 0.1);
  EXPECT_NEAR(Effect(wheelchair, {0, 1})[2], 0, 1e-12);
  EXPECT_LT(Effect(wheelchair, {1, 0})[2], -0.1) << "clockwise";
  const model::Scene lander = Builtin("lander-open", "lander");
  EXPECT_GT(Effect(lander, {1, 0})[0], 0.1);
  EXPECT_GT(Effect(lander, {0, 1})[1], 0.1);
  const model::Scene quadrotor = Builtin("quadrotor-room", "quadrotor");
  EXPECT_GT(Effect(quadrotor, {1, 0})[0], 0.1);
  EXPECT_GT(Effect(quadrotor, {0, 1})[1], 0.1);
  EXPECT_GT(Effect(quadrotor, {0, 0, 0, 1})[2], 0.1);
}

TEST(Gamepad, ByDefaultGoesFromRestToEitherLimit) {
  const model::Scene scene = ForPuck("");
  EXPECT_THAT(Effect(scene, {0.5, 0.5}), Pointwise(DoubleNear(1e-6), {0.5, 0.5}));
  EXPECT_THAT(Effect(scene, {-7, -1}), Pointwise(DoubleNear(1e-6), {-1.0, -1.0}));
  EXPECT_THAT(Effect(scene, {0.09, -0.09, 1, 1}), ElementsAre(0, 0)) << "the dead zone, and unused axes";
}

TEST(Gamepad, GivesAControlWithinItsLimitsWhateverTheInputsCompute) {
  const model::Scene scene = ForPuck("inputs: {dead_zone: 0, controls: {up: sqrt(left_y), across: 9*right_trigger}}");
  EXPECT_THAT(Effect(scene, {0, -1, 0, 0, 0, 1}), Pointwise(DoubleNear(1e-6), {1.0, 0.5}));
  EXPECT_THAT(ControlsByAxis(scene)[5], ElementsAre(1));
}

}  // namespace
}  // namespace understudy::simulation

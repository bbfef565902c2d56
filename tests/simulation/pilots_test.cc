#include "simulation/pilots.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "simulation/flaws.h"
#include "simulation/route.h"
#include "support/files.h"
#include "support/tasks.h"

namespace understudy::simulation {
namespace {

using testing::SharedCompiler;
using testing::Unwrap;

constexpr char kPuck[] = R"(
name: puck
states: [{name: x}, {name: y}, {name: vx}, {name: vy}]
controls: [{name: fx, min: -4, max: 4}, {name: fy, min: -4, max: 4}]
dynamics: {x: vx, y: vy, vx: fx, vy: fy})";
constexpr char kField[] = R"(
name: field
plant: puck
rate: 50
body: [{at: [x, y], radius: 0.2}]
margin: 0.1
time_limit: 30
)";

std::shared_ptr<const World> Field(const std::string& more) {
  return Unwrap(
      World::Create(Unwrap(model::ReadScene({"scene.yaml", kField + more}, {"plant.yaml", kPuck})), SharedCompiler()));
}

class Unassisted final : public Arbiter {
 public:
  Decision Decide(const Tick& tick) override { return {.control = tick.input}; }
  void Reset() override {}
};

Episode Fly(const World& world, std::string_view pilot, uint64_t seed = 0) {
  Unassisted arbiter;
  return RunEpisode(world, *Unwrap(MakePilot(pilot, world)), arbiter, {}, seed);
}

TEST(RouteTest, IsStraightInTheOpenAndAsLongAsTheTangentsRoundAnObstacle) {
  const auto world = Field("goal: 0.15 - sqrt((x - 8)^2 + y^2)");
  Route route(*world);
  const std::vector<double> start(4);
  route.Find({.state = start});
  EXPECT_NEAR(route.Remaining(start.data(), 1, -7.85), 7.85, 0.1);
  // Two tangents and an arc round a circle of radius r whose centre is 4 from either end.
  const auto shortest = [](double r) { return (2 * std::sqrt(16 - (r * r))) + (2 * r * std::asin(r / 4)) - 0.15; };
  const std::vector<Obstacle> rock = {{.at = {4, 0}, .radius = 2}};
  route.Find({.state = start, .obstacles = rock});
  EXPECT_GT(route.Remaining(start.data(), 1, -7.85), shortest(2.2));
  EXPECT_LT(route.Remaining(start.data(), 1, -7.85), 1.1 * shortest(2.55));
}

TEST(CompetentPilotTest, LeavesADeadEndThatFacesTheGoal) {
  const auto world = Field(R"(
goal: x - 6
obstacles: [{at: [2, 0], radius: 0.8}, {at: [1.5, 1.2], radius: 0.8}, {at: [1.5, -1.2], radius: 0.8},
            {at: [0.3, 1.7], radius: 0.8}, {at: [0.3, -1.7], radius: 0.8}])");
  EXPECT_EQ(Fly(*world, "competent").outcome, Outcome::kSuccess);
}

TEST(CompetentPilotTest, DodgesAnObstacleThatComesStraightAtIt) {
  const auto world = Field("goal: x - 10\nobstacles: [{at: [12, 0], velocity: [-3, 0], radius: 0.5}]");
  const Episode episode = Fly(*world, "competent");
  EXPECT_EQ(episode.outcome, Outcome::kSuccess);
  EXPECT_GT(episode.least_clearance, 0.1);
}

TEST(PilotsTest, AnEpisodeDoesNotDependOnThoseBeforeIt) {
  const auto world = Field("goal: x - 6\nstart: {y: [-1, 1]}\nobstacles: [{at: [3, 0], radius: 1}]");
  for (const std::string_view name : kPilotNames) {
    const auto pilot = Unwrap(MakePilot(name, *world));
    Unassisted arbiter;
    RunEpisode(*world, *pilot, arbiter, {}, 1);
    EXPECT_EQ(RunEpisode(*world, *pilot, arbiter, {}, 2).least_clearance, Fly(*world, name, 2).least_clearance) << name;
  }
}

TEST(PilotsTest, ThoseThatNeedAGoalAreRefusedWithoutOne) {
  EXPECT_THAT(MakePilot("novice", *Field("")).status().ToString(), ::testing::HasSubstr("'field' has none"));
}

// Its input is the time that it sees, in thousands of seconds, which no random input equals.
class Clock final : public Pilot {
 public:
  void Begin(uint64_t) override {}
  std::span<const double> Fly(const Tick& tick) override { return input_ = {tick.time / 1000, 0}; }
  bool seeks_goal() const override { return true; }

 private:
  std::vector<double> input_;
};

TEST(FlawsTest, HaveTheirStatedChancesAndDelay) {
  const auto world = Field("");
  const auto pilot = WithFlaws(std::make_unique<Clock>(), {.slip = 0.2, .freeze = 0.8, .delay = 0.2}, *world);
  pilot->Begin(3);
  constexpr int kTicks = 50'000;
  double last = NAN;
  double acted = 0;
  double slipped = 0;
  for (int i = 0; i < kTicks; ++i) {
    const std::span<const double> input = pilot->Fly({.time = i / 50.0});
    if (std::exchange(last, input[0]) == input[0]) continue;
    ++acted;
    slipped += input[1] != 0 ? 1 : 0;
    if (input[1] == 0) EXPECT_NEAR(1000 * input[0], std::max(0.0, (i / 50.0) - 0.2), 1e-9);
  }
  EXPECT_NEAR(acted / kTicks, 0.2, 0.01);
  EXPECT_NEAR(slipped / acted, 0.2, 0.02);
}

}  // namespace
}  // namespace understudy::simulation

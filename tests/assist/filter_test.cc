#include "assist/filter.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <filesystem>

#include "assist/cut_link.h"
#include "assist/registration.h"
#include "execution/table_law.h"
#include "simulation/normal_stream.h"
#include "simulation/pilots.h"
#include "support/allocations.h"
#include "support/files.h"
#include "support/tasks.h"

namespace understudy::assist {
namespace {

using simulation::Authority;
using simulation::Outcome;
using simulation::Reason;
using simulation::World;
using ::testing::HasSubstr;
using testing::SharedCompiler;
using testing::Unwrap;

// A unit mass with a unit force needs v^2 / 2 to stop.
constexpr char kMass[] = R"(
name: mass
states: [{name: x}, {name: v}]
controls: [{name: force, min: -1, max: 1}]
dynamics: {x: v, v: force})";
constexpr char kRail[] = R"(
name: rail
plant: mass
rate: 50
body: [{at: [x], radius: 0.1}]
limits: {ends: 10 - abs(x)}
margin: 0.1
)";
constexpr double kTick = 0.02;

absl::StatusOr<std::shared_ptr<const World>> WorldOf(const std::string& scene, const std::string& plant) {
  return World::Create(Unwrap(model::ReadScene({"scene.yaml", scene}, {"plant.yaml", plant})), SharedCompiler());
}

std::shared_ptr<const Safeguard> Registered(const std::shared_ptr<const World>& world) {
  return Unwrap(Safeguard::Create(world, Unwrap(Register(world, SharedCompiler())).time_scale, SharedCompiler()));
}

class RailTest : public ::testing::Test {
 protected:
  simulation::Decision Decide(double x, double v, double input, double delay = 0) {
    filter_.Reset();
    return filter_.Decide(
        {.state = std::array{x, v}, .input = std::array{input}, .obstacles = obstacles_, .delay = delay});
  }

  Filter filter_{Registered(Unwrap(WorldOf(kRail, kMass)))};
  std::vector<simulation::Obstacle> obstacles_;
};

TEST_F(RailTest, PassesASafeInputBitForBit) {
  const simulation::Decision decision = Decide(0, 0.5, 0.123456789);
  EXPECT_EQ(decision.control[0], 0.123456789);
  EXPECT_EQ(decision.authority, Authority::kHuman);
  EXPECT_TRUE(decision.certified);
  EXPECT_NEAR(decision.clearance, 10, 1e-12);
}

TEST_F(RailTest, NeverCertifiesWhatFullBrakingCannotStopAndIsNotTimid) {
  simulation::NormalStream random;
  int hopeless = 0;
  int easy = 0;
  for (int sample = 0; sample < 2000; ++sample) {
    const double x = 10 * random.Uniform();
    const double v = 4 * random.Uniform();
    const double delay = 0.2 * random.Uniform();
    const simulation::Decision decision = Decide(x, v, 1, delay);
    const double needed = (v * delay) + (v * v / 2);
    if (x + needed >= 10) {
      ++hopeless;
      EXPECT_EQ(decision.reason, Reason::kNoBackup) << x << " " << v;
      EXPECT_FALSE(decision.certified);
      EXPECT_LT(decision.control[0], 0) << x << " " << v;
    } else if (x + (2 * needed) + 1.5 < 10) {
      ++easy;
      EXPECT_EQ(decision.reason, Reason::kSafe) << x << " " << v;
    }
  }
  EXPECT_GT(std::min(hopeless, easy), 200);
}

TEST_F(RailTest, StopsWhenThereIsNoInput) {
  const simulation::Decision decision = filter_.Decide({.state = std::array{0.0, 1.0}});
  EXPECT_EQ(decision.reason, Reason::kNoInput);
  EXPECT_LT(decision.control[0], 0);
}

TEST_F(RailTest, DoesNotCertifyRestInAnObstaclesPath) {
  obstacles_ = {{.at = {5}, .velocity = {0.01}, .radius = 0.1}};
  EXPECT_TRUE(Decide(0, 0, 0).certified);
  obstacles_[0].velocity = {-0.01};
  EXPECT_FALSE(Decide(0, 0, 0).certified);
}

TEST_F(RailTest, AnswersAWildStateWithinTheControlLimits) {
  const simulation::Decision decision = Decide(1e300, 1e300, 1);
  EXPECT_FALSE(decision.certified);
  EXPECT_LE(std::abs(decision.control[0]), 1);
}

TEST_F(RailTest, EveryFallbackOfARunAtTheWallEndsAtRestInsideIt) {
  std::array state{0.0, 0.0};
  const auto advance = [](std::array<double, 2>& s, double force) {
    s = {s[0] + (kTick * s[1]) + (kTick * kTick * force / 2), s[1] + (kTick * force)};
  };
  for (int tick = 0; tick < 600; ++tick) {
    const double force = filter_.Decide({.time = tick * kTick, .state = state, .input = std::array{1.0}}).control[0];
    const execution::FeedbackTable& table = filter_.LastFallback().table;
    std::array alone = state;
    for (double time = 0; time < 30; time += kTick) {
      std::array<double, 1> control{};
      execution::ApplyTable(table, time, alone, std::array{-1.0}, std::array{1.0}, control);
      advance(alone, 0.95 * control[0]);
      ASSERT_LT(alone[0], 10) << "from tick " << tick;
    }
    ASSERT_NEAR(alone[1], 0, 1e-6) << "from tick " << tick;
    advance(state, force);
  }
  EXPECT_GT(state[0], 9.5);
}

TEST_F(RailTest, DecidesWithoutAllocating) {
  obstacles_ = {{.at = {-5}, .radius = 0.1}};
  const int64_t before = testing::Allocations();
  for (const double speed : {0.0, 3.0, 9.0}) {
    Decide(0, speed, 1, 0.05);
    filter_.LastFallback();
  }
  EXPECT_EQ(testing::Allocations(), before);
}

TEST(Registration, RefusesAPlantThatCannotRest) {
  const auto world = WorldOf(kRail, R"(
name: mass
states: [{name: x}, {name: v}]
controls: [{name: force, min: -1, max: 1}]
dynamics: {x: v, v: force - 2})");
  EXPECT_THAT(world.status().message(), HasSubstr("cannot rest"));
}

TEST(Registration, AWheelchairThatIsFasterForwardsMayRestAtAnyHeading) {
  const auto world = Unwrap(WorldOf(testing::RepositoryFile("server/model/scenes/wheelchair-rider.yaml").text,
                                    testing::RepositoryFile("server/model/plants/wheelchair-base.yaml").text));
  EXPECT_THAT(world->family().pose, ::testing::ElementsAre(0, 1, 2));
}

TEST(Registration, RefusesAStartTooFastToStop) {
  const auto world = Unwrap(WorldOf(std::string(kRail) + "start: {x: 9, v: 3}", kMass));
  EXPECT_THAT(Register(world, SharedCompiler()).status().message(), HasSubstr("cannot be kept safe"));
}

// Scenes other than the built-in ones, on which the filter's constants were chosen.
class OtherSceneTest : public ::testing::TestWithParam<std::string> {
 protected:
  static std::shared_ptr<const World> Load() {
    const Source scene = testing::RepositoryFile("tests/assist/scenes/" + GetParam() + ".yaml");
    const std::string plant = Unwrap(model::ReadSceneHeading(scene)).plant.name + ".yaml";
    const std::string own = "tests/planning/cases/plants/" + plant;
    const bool has_own = std::filesystem::exists(std::filesystem::path(UNDERSTUDY_SOURCE_DIR) / own);
    return Unwrap(WorldOf(scene.text, testing::RepositoryFile(has_own ? own : "server/model/plants/" + plant).text));
  }
};

TEST_P(OtherSceneTest, KeepsTheRecklessPilotSafeAndLeavesTheGentleOneAlone) {
  const auto world = Load();
  Filter filter(Registered(world));
  const simulation::Conditions conditions{.delay = 1 / world->scene().rate, .model_error = 0.05};
  const auto reckless = Unwrap(simulation::MakePilot("reckless", *world));
  const auto gentle = Unwrap(simulation::MakePilot("gentle", *world));
  for (uint64_t seed = 0; seed < 20; ++seed) {
    const simulation::Episode wild = RunEpisode(*world, *reckless, filter, conditions, seed);
    EXPECT_NE(wild.outcome, Outcome::kCrash) << seed;
    EXPECT_GT(wild.changed, 0) << seed;
    const simulation::Episode calm = RunEpisode(*world, *gentle, filter, conditions, seed);
    EXPECT_NE(calm.outcome, Outcome::kCrash) << seed;
    EXPECT_LE(calm.changed, 0.02 * calm.ticks) << seed;
  }
}

TEST_P(OtherSceneTest, TheFallbackAloneKeepsItSafe) {
  const auto world = Load();
  Filter filter(Registered(world));
  CutLink link(*world, filter);
  const auto pilot = Unwrap(simulation::MakePilot("reckless", *world));
  const simulation::Conditions conditions{.delay = 1 / world->scene().rate, .model_error = 0.05};
  for (int seed = 0; seed < 40; ++seed) {
    link.CutFrom(world->natural_time() * seed / 3);
    EXPECT_NE(RunEpisode(*world, *pilot, link, conditions, seed).outcome, Outcome::kCrash) << seed;
    EXPECT_TRUE(link.cut_at()) << seed;
  }
}

TEST(Fallback, HoldsAWheelchairThatCannotMoveSideways) {
  const auto world = Unwrap(WorldOf(testing::RepositoryFile("server/model/scenes/wheelchair-doorway.yaml").text,
                                    testing::RepositoryFile("server/model/plants/wheelchair.yaml").text));
  Filter filter(Registered(world));
  CutLink robot(*world, filter);
  robot.CutFrom(2);
  const auto pilot = Unwrap(simulation::MakePilot("reckless", *world));
  for (uint64_t seed = 0; seed < 100; ++seed) {
    EXPECT_NE(RunEpisode(*world, *pilot, robot, {.model_error = 0.05}, seed).outcome, Outcome::kCrash) << seed;
  }
}

INSTANTIATE_TEST_SUITE_P(Filter, OtherSceneTest,
                         ::testing::Values("ball-on-beam", "car-park", "crane-bay", "harbour", "sea-stop"));

}  // namespace
}  // namespace understudy::assist

#include "cloning/clone.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "cloning/recovery.h"
#include "recording/import.h"
#include "support/files.h"
#include "support/tasks.h"

namespace understudy::cloning {
namespace {

using simulation::Obstacle;
using simulation::World;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using testing::SharedCompiler;
using testing::Unwrap;

constexpr char kMass[] = R"(
name: mass
states: [{name: x}, {name: v}]
controls: [{name: force, min: -1, max: 1}]
dynamics: {x: v, v: force})";
constexpr char kRail[] = R"(
name: rail
plant: mass
rate: 10
body: [{at: [x + 1], radius: 0.1}]
limits: {ends: 10 - abs(x)}
margin: 0.1
start: {x: [-3, 3], v: [-1, 1]}
time_limit: 6
)";

std::shared_ptr<const World> Rail(const std::string& more = "") {
  return Unwrap(
      World::Create(Unwrap(model::ReadScene({"scene.yaml", kRail + more}, {"plant.yaml", kMass})), SharedCompiler()));
}

absl::StatusOr<Demonstrations> Find(const std::string& csv, const World& world, bool all = false) {
  std::vector<recording::Input> inputs;
  inputs.emplace_back(recording::FromSource({"flights.csv", csv}));
  return FindDemonstrations(Unwrap(recording::Import(std::move(inputs), &world.scene().plant, {}, nullptr)).recording,
                            world, all);
}

// Trials of three rows at these places, with these outcomes.
std::string Trials(const std::vector<std::pair<double, std::string>>& trials) {
  std::string csv = "trial,t,x,v,force,outcome\n";
  for (int trial = 0; const auto& [x, outcome] : trials) {
    csv += fmt::format("{0},0,{1},0,0.1,{2}\n{0},0.1,{1},0,0.2,{2}\n{0},0.2,{1},0,,{2}\n", trial++, x, outcome);
  }
  return csv;
}

std::vector<double> Places(const absl::StatusOr<Demonstrations>& found) {
  std::vector<double> places;
  for (const Demonstration& episode : Unwrap(found).episodes) places.push_back(episode.states(0, 0));
  return places;
}

TEST(Senses, GiveTheNearestObstaclesFromTheBodyAndZerosForNone) {
  const auto world = Rail();
  const Senses senses{.angles = {1}, .obstacles = 2, .dimensions = 1, .reach = 2};
  EXPECT_THAT(InputNames(senses, world->scene().plant),
              ElementsAre("x", "v.sin", "v.cos", "nearest.0.nearness", "nearest.0.x", "nearest.0.vx",
                          "nearest.0.radius", "nearest.1.nearness", "nearest.1.x", "nearest.1.vx", "nearest.1.radius"));
  Eye eye(senses, *world);
  const auto look = [&](const std::vector<Obstacle>& obstacles) {
    const std::span<const double> inputs = eye.Look({.state = std::array{2.0, 0.0}, .obstacles = obstacles});
    return std::vector(inputs.begin(), inputs.end());
  };
  // The body is at 3. The large one's centre is further than the small one's, but its surface is nearer.
  const Obstacle large{.at = {-1}, .radius = 3};
  const Obstacle small{.at = {5}, .velocity = {-4}, .radius = 0.5};
  EXPECT_THAT(look({small, {.at = {9}}, large}),
              Pointwise(DoubleNear(1e-12), {2., 0., 1., 0.2, -0.8, 0., 0.6, 0.5, 1., -2., 0.25}));
  EXPECT_THAT(look({small}), Pointwise(DoubleNear(1e-12), {2., 0., 1., 0.5, 1., -2., 0.25, 0., 0., 0., 0.}));
}

TEST(Demonstrations, AreTheEpisodesThatSucceeded) {
  const std::string csv = Trials({{1, "success"},
                                  {2, "crash"},
                                  {3, "timeout"},
                                  {4, "Success"},
                                  {5, "ended"},
                                  {11, "ended"},
                                  {6, "interrupted"},
                                  {7, ""}});
  const auto with_goal = Rail("goal: x - 8");
  EXPECT_THAT(Places(Find(csv, *with_goal)), ElementsAre(1, 4, 5, 7));
  EXPECT_THAT(Places(Find(csv, *Rail())), ElementsAre(1, 3, 4, 5, 7));
  EXPECT_EQ(Places(Find(csv, *with_goal, /*all=*/true)).size(), 8);
  EXPECT_THAT(Find(Trials({{1, "success"}, {2, "crash"}, {2, "crash"}}), *with_goal).status().ToString(),
              HasSubstr("there are 1 of 3 (outcome 'crash': 2)"));
}

TEST(Demonstrations, PairEachStateWithTheControlThatWasDecidedThere) {
  const std::string csv = Trials({{1, "success"}, {2, "success"}});
  EXPECT_EQ(Unwrap(Find(csv, *Rail())).episodes[0].controls, Matrix({{0.1}, {0.2}}));
  EXPECT_EQ(Unwrap(Find(csv, *Rail("delay: 0.1"))).episodes[0].controls, Matrix::Constant(1, 1, 0.2));
}

TEST(Demonstrations, HaveTheRecordedObstaclesOrElseTheScenesOwn) {
  const auto world = Rail("obstacles: [{at: [8], velocity: [1], radius: 0.5}]");
  const Demonstrations recorded =
      Unwrap(Find("trial,t,x,v,force,obstacle.0.x,obstacle.0.radius\n0,0,0,0,0,,\n0,0.1,0,0,0,5,1\n1,0,0,0,0,4,1\n1,0."
                  "1,0,0,0,4,1\n",
                  *world));
  EXPECT_TRUE(recorded.episodes[0].At(0).obstacles.empty());
  EXPECT_EQ(recorded.episodes[0].At(1).obstacles[0].at[0], 5);

  const std::string bare = Trials({{1, "success"}, {2, "success"}});
  const Demonstrations assumed = Unwrap(Find(bare, *world));
  EXPECT_NEAR(assumed.episodes[1].At(2).obstacles[0].at[0], 8.2, 1e-12);
  EXPECT_EQ(assumed.warnings.size(), 1);
  EXPECT_THAT(Find(bare, *Rail("obstacles: [{at: [[7, 8]], radius: 0.5}]")).status().ToString(),
              HasSubstr("are random"));
  EXPECT_THAT(Find("t,x,v\n0,0,0\n0.1,0,0\n", *world).status().ToString(), HasSubstr("there is no 'force'"));
}

double Spring(double x, double v) { return (-0.2 * x) - (0.4 * v); }

std::vector<Demonstration> SpringFlights(const World& world) {
  std::string csv = "trial,t,x,v,force\n";
  for (int trial = 0; trial < 30; ++trial) {
    double x = 3 * std::cos(trial);
    double v = std::sin(3 * trial);
    for (int k = 0; k < 60; ++k) {
      const double force = Spring(x, v);
      csv += fmt::format("{},{},{},{},{}\n", trial, 0.1 * k, x, v, force);
      x += 0.1 * (v + 0.05 * force);
      v += 0.1 * force;
    }
  }
  return Unwrap(Find(csv, world)).episodes;
}

TEST(Clone, RecoversASteadyPilotsLaw) {
  const auto world = Rail();
  Rehearsal rehearsal(Unwrap(assist::Safeguard::Create(world, 0.9, SharedCompiler())));
  const Clone clone = Unwrap(Learn(SpringFlights(*world), {}, rehearsal));
  EXPECT_EQ(clone.validation_episodes, 6);
  PolicyPilot pilot(clone.policy, *world);
  for (const std::array<double, 2> state : {std::array{1.5, -0.4}, {-1, 0}, {0, 0.2}}) {
    EXPECT_NEAR(pilot.Fly({.state = state})[0], Spring(state[0], state[1]), 0.02);
  }
  EXPECT_THAT(pilot.Fly({.state = std::array<double, 2>{1e308, -INFINITY}})[0], DoubleNear(0, 1));
}

// The regulator of a unit mass with unit weights is u = -x - sqrt(3) v. In a time scale of 1 the force moves the mass
// by 1/2, so x weighs 4, and u = -2 x - sqrt(5) v. Ticks of a millisecond are nearly continuous.
TEST(Recovery, CorrectsAsTheRegulatorOfTheClosedForm) {
  std::string scene = kRail;
  scene.replace(scene.find("rate: 10"), 8, "rate: 1000");
  const auto world =
      Unwrap(World::Create(Unwrap(model::ReadScene({"scene.yaml", scene}, {"plant.yaml", kMass})), SharedCompiler()));
  const auto guard = Unwrap(assist::Safeguard::Create(world, 1, SharedCompiler()));
  Recovery recovery(*guard, {}, {.pose = 1, .motion = 1}, 0);
  Samples samples = recovery.NoSamples();
  recovery.Add(Unwrap(Find(Trials({{0, ""}, {0, ""}}), *world)).episodes[0],
               [&](int) { return Recovery::Use{&samples, 1, 3}; });
  ASSERT_EQ(samples.size(), 6);
  for (size_t i = 0; i < samples.size(); ++i) {
    const auto [x, v, force] = std::array{samples[i][0], samples[i][1], samples[i][2]};
    EXPECT_NEAR(force - (i < 3 ? 0.2 : 0.1), -2 * x - std::sqrt(5) * v, 1e-6 + 0.1 * (std::abs(x) + std::abs(v)));
    EXPECT_EQ(samples[i][3], i % 3 == 0 ? 1 : 3);
  }
}

TEST(Clone, StopsWhenItsObserverSaysSo) {
  const auto world = Rail();
  Rehearsal rehearsal(Unwrap(assist::Safeguard::Create(world, 0.9, SharedCompiler())));
  int calls = 0;
  const auto clone =
      Learn(SpringFlights(*world), {.supervised = true}, rehearsal, [&](const Progress&) { return ++calls < 3; });
  EXPECT_TRUE(absl::IsCancelled(clone.status()));
  EXPECT_EQ(calls, 3);
}

}  // namespace
}  // namespace understudy::cloning

#include "simulation/recorder.h"

#include <gmock/gmock.h>

#include "simulation/recorded_episode.h"
#include "simulation/sketch.h"
#include "support/files.h"

namespace understudy::simulation {
namespace {

using ::testing::ElementsAre;
using ::testing::IsNan;

model::Scene Slider() {
  return testing::Unwrap(model::ReadScene(
      {"scene.yaml", "{name: s, rate: 10, margin: 1, body: [{at: [2*x], radius: 0}]}"},
      {"plant.yaml", "{name: p, states: [{name: x}], controls: [{name: u}], outputs: {w: u*x}, dynamics: {x: u}}"}));
}

TEST(Recorder, LeavesEmptyWhatARowLacks) {
  const std::vector<double> two = {2};
  const std::vector<double> three = {3};
  const std::vector<Obstacle> obstacles = {{.at = {5}, .radius = 1}, {.at = {7}, .velocity = {-1}, .radius = 2}};
  Recorder recorder(Slider(), {{"assist.seconds", "s"}});
  recorder.EndEpisode("empty");
  recorder.Add({.state = two, .applied = three, .asked = two, .reason = "unsafe", .further = three});
  recorder.Add({.time = 1, .state = three, .obstacles = obstacles});
  recorder.EndEpisode("crash");
  recorder.Add({.state = two, .obstacles = {obstacles.data(), 1}, .reason = "safe"});
  recorder.EndEpisode("success");
  const recording::Recording recording = std::move(recorder).Finish("flown", "a test").recording;

  ASSERT_EQ(recording.trials.size(), 2);
  EXPECT_EQ(recording.trials[1].begin, 2);
  EXPECT_THAT(recording.Find("w")->values, ElementsAre(6, IsNan(), IsNan()));
  EXPECT_THAT(recording.Find("asked.u")->values, ElementsAre(2, IsNan(), IsNan()));
  EXPECT_THAT(recording.Find("assist.seconds")->values, ElementsAre(3, IsNan(), IsNan()));
  EXPECT_THAT(recording.Find("assist.reason")->values, ElementsAre(0, IsNan(), 1));
  EXPECT_THAT(recording.Find("obstacle.0.x")->values, ElementsAre(IsNan(), 5, 5));
  EXPECT_THAT(recording.Find("obstacle.1.vx")->values, ElementsAre(IsNan(), -1, IsNan()));
  EXPECT_THAT(recording.Find("outcome")->values, ElementsAre(0, 0, 1));
  EXPECT_THAT(recording.Find("outcome")->words, ElementsAre("crash", "success"));
}

TEST(RecordedEpisode, ReadsAnImportedFilesWholeObstaclesAndItsLastRowsOutcome) {
  const recording::Recording recording{.trials = {{0, 2}},
                                       .times = {0, 1},
                                       .columns = {{"x", "", {2, 3}},
                                                   {"obstacle.0.x", "", {4, 4}},
                                                   {"obstacle.1.x", "", {recording::kMissing, 7}},
                                                   {"obstacle.1.radius", "", {1, 1}},
                                                   {"outcome", "", {recording::kMissing, 0}, {"crash"}}}};
  RecordedEpisode episode = testing::Unwrap(RecordedEpisode::Of(recording, Slider()));
  EXPECT_EQ(episode.outcome(), "crash");
  EXPECT_TRUE(episode.At(0).obstacles.empty());
  ASSERT_EQ(episode.At(1).obstacles.size(), 1);
  EXPECT_EQ(episode.At(1).obstacles[0].at[0], 7);
  EXPECT_EQ(ObstacleColumns(recording, 1).missing(), "obstacle.0.radius");
}

TEST(Sketch, KeepsTheEndsAndTheLeastClearanceOfALongEpisode) {
  const model::Scene scene = Slider();
  Sketch sketch(scene);
  for (int tick = 0; tick <= 12'345; ++tick) {
    const std::vector<double> state = {1.0 * tick};
    sketch.Add({.time = 0.5 * tick, .state = state}, tick == 777 ? -4 : 1, tick == 12'345);
  }
  const Matrix rows = sketch.Rows();
  EXPECT_LE(rows.rows(), Sketch::kMostRows);
  EXPECT_EQ(rows.col(1).minCoeff(), -4);
  EXPECT_EQ(Matrix(rows.topRows(1)), (Matrix{{0, 1, 0, 0}}));
  EXPECT_EQ(Matrix(rows.bottomRows(1)), (Matrix{{6172.5, 1, 24'690, 12'345}}));
}

}  // namespace
}  // namespace understudy::simulation

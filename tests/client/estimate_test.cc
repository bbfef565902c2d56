// A robot that has only measurements, and controls with a max_rate. The plant is a unit mass, simulated here exactly.
#include "understudy/estimate.h"

#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include <cmath>

#include "cpp/src/duties.h"
#include "understudy/tracker.h"

namespace understudy::client {
namespace {

constexpr double kTick = 0.01;
// It holds the mass at 0, which takes feedback from its speed. The only reading is its place, which wraps.
constexpr const char* kHold = R"(
  times: 0 states: [0, 0] controls: 0 gains: [-25, -10] periodic: 0
  observer { models: [0, 0, 1, 0,  0, 0, 0, 1,  0, 1, 0, 0] disturbance: [0, 0, 0, 0.001]
             noise: 0.001 periodic: 0 step: 1 })";

template <class Message>
Message Parsed(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message));
  return message;
}

struct Mass {
  void Push(double force) {
    place += kTick * (speed + kTick / 2 * force);
    speed += kTick * force;
  }

  double place = 0;
  double speed = 0;
};

TEST(Estimate, TakesAStepOfTheKalmanFilter) {
  // A second makes the covariance [2 1; 1 1.001], so with a noise of 1 the gains are 2/3 and 1/3.
  auto table = Parsed<v1::FeedbackTable>(kHold);
  table.mutable_observer()->set_noise(0, 1);
  Estimate estimate;
  estimate.state = {0, 1};
  estimate.covariance = {1, 0, 0, 1};
  estimate.Step(table, 0, 1, {2}, {2 + 3});
  EXPECT_NEAR(estimate.state[0], 2 + 2, 1e-12);
  EXPECT_NEAR(estimate.state[1], 3 + 1, 1e-12);
  EXPECT_NEAR(estimate.covariance[3], 1.001 - 1.0 / 3, 1e-12);
}

TEST(Estimate, LetsTheFallbackStopWhatOnlyFeedbackCanAtItsMaxRate) {
  Duties duties(Parsed<v1::StreamOpened>("states {} states {} controls { max_rate: 200 } measurements {} rate: 100 "
                                         "idle_control: 0"),
                std::nullopt);
  auto answer = Parsed<v1::Answer>("sequence: 1 control: 0 estimate: [0, 0.8] covariance: [1e-6, 0, 0, 1e-4]");
  *answer.mutable_fallback() = Parsed<v1::FeedbackTable>(kHold);
  Mass mass{0, 1};
  Decision decision;
  double last = 0;
  for (int step = 0; step < 400; ++step) {
    duties.Begin(step * kTick);
    if (step == 0) duties.Take(answer, 0);
    duties.Finish({step == 50 ? NAN : (step == 390 ? 1 : 0) + mass.place + 2 * M_PI * (step % 3)}, 0, decision);
    EXPECT_EQ(decision.source == Decision::Source::kAnswer, step == 0);
    ASSERT_LE(std::abs(decision.control[0] - last), 200 * kTick + 1e-9);
    mass.Push(last = decision.control[0]);
  }
  EXPECT_NEAR(mass.place, 0, 1e-4);
  EXPECT_NEAR(mass.speed, 0, 1e-4);
}

TEST(Estimate, KeepsATrackerFromBeginningAsTheRobotPassesThroughTheStart) {
  auto plan = Parsed<v1::ExecutablePlan>(
      "start_tolerance: [0.05, 0.05] tracking_tolerance: [1, 1] control_min: -9 control_max: 9 longest_period: 0.01");
  *plan.mutable_table() = Parsed<v1::FeedbackTable>(kHold);
  EXPECT_THROW(Tracker{plan}, Error);
  for (const double speed : {0.0, 0.3}) {
    Tracker tracker(plan, {0});
    int waited = 0;
    while (waited < 100 && tracker.Step(waited * kTick, {speed * waited * kTick}).control.empty()) ++waited;
    EXPECT_GT(waited, 0);
    EXPECT_EQ(waited == 100, speed > 0);
  }
}

}  // namespace
}  // namespace understudy::client

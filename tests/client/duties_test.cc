// The expected values follow from the client's duties as control.proto states them.
#include "cpp/src/duties.h"

#include <gtest/gtest.h>

#include <cmath>

namespace understudy::client {
namespace {

using Source = Decision::Source;

constexpr double kPeriod = 0.125;
constexpr double kIdle = -1;
constexpr double kAnswered = 5;
constexpr double kBraking = 3;
constexpr double kResting = 2;

class DutiesTest : public testing::Test {
 protected:
  static v1::StreamOpened Opened() {
    v1::StreamOpened opened;
    opened.add_states();
    opened.add_controls();
    opened.set_rate(1 / kPeriod);
    opened.add_idle_control(kIdle);
    return opened;
  }

  // To the tick of so many steps ago. Its fallback brakes, and rests after a second.
  v1::Answer AnswerTo(int ago = 0) const {
    v1::Answer answer;
    answer.set_sequence(steps_ + 1 - ago);
    answer.set_time((steps_ - ago) * kPeriod);
    answer.add_control(kAnswered);
    answer.set_expires(2 * kPeriod);
    answer.set_rest_time(1);
    for (const double time : {0, 1}) {
      answer.mutable_fallback()->add_times(time);
      answer.mutable_fallback()->add_states(0);
      answer.mutable_fallback()->add_controls(time == 0 ? kBraking : kResting);
      answer.mutable_fallback()->add_gains(0);
    }
    return answer;
  }

  double Step(std::optional<v1::Answer> answer = std::nullopt, std::optional<double> time = std::nullopt) {
    duties_.Begin(time.value_or(steps_ * kPeriod));
    ++steps_;
    if (answer) duties_.Take(*answer, 0);
    duties_.Finish({0}, 0, decision_);
    return decision_.control.at(0);
  }

  void LoseTheLinkUntilRest() {
    Step(AnswerTo());
    for (int step = 0; step < 8; ++step) Step();
  }

  Duties duties_{Opened(), 0.01};
  Decision decision_;
  int steps_ = 0;
};

TEST_F(DutiesTest, IdlesUntilTheFirstAnswer) {
  EXPECT_EQ(Step(), kIdle);
  EXPECT_EQ(decision_.source, Source::kFallback);
  EXPECT_EQ(Step(AnswerTo()), kAnswered);
  EXPECT_EQ(decision_.source, Source::kAnswer);
}

TEST_F(DutiesTest, AFallbackKeepsToItsRates) {
  v1::Answer answer = AnswerTo();
  answer.add_fallback_rates(-1);
  EXPECT_EQ(Step(answer), kIdle);
  answer = AnswerTo();
  answer.add_fallback_rates(0.75 / kPeriod);
  EXPECT_EQ(Step(answer), kAnswered);
  for (const double control : {4.25, 3.5, kBraking}) EXPECT_EQ(Step(), control);
}

TEST_F(DutiesTest, CarriesOnAfterABriefGap) {
  Step(AnswerTo());
  for (int step = 0; step < 7; ++step) EXPECT_EQ(Step(), kBraking);
  EXPECT_EQ(Step(AnswerTo()), kAnswered);
  EXPECT_EQ(decision_.arming, Arming::kArmed);
}

TEST_F(DutiesTest, AtRestItMovesOnlyOnceArmed) {
  LoseTheLinkUntilRest();
  EXPECT_EQ(decision_.arming, Arming::kHolding);
  EXPECT_EQ(Step(AnswerTo()), kResting);
  duties_.Arm();
  EXPECT_EQ(Step(), kResting);  // One late answer does not undo the arming.
  EXPECT_EQ(Step(AnswerTo()), kAnswered);
}

TEST_F(DutiesTest, HoldsAcrossEpisodes) {
  LoseTheLinkUntilRest();
  duties_.EndEpisode();
  EXPECT_EQ(Step(AnswerTo(), 0), kResting);
  EXPECT_EQ(decision_.arming, Arming::kHolding);
}

TEST_F(DutiesTest, TakesALateAnswerUnlessItHasExpired) {
  for (int step = 0; step < 3; ++step) Step();
  EXPECT_EQ(duties_.LinkDelay(), 0.01);
  EXPECT_EQ(Step(AnswerTo(3)), kIdle);
  EXPECT_EQ(duties_.LinkDelay(), 3 * kPeriod);
  EXPECT_EQ(Step(AnswerTo(2)), kAnswered);
  EXPECT_EQ(decision_.source, Source::kEarlierAnswer);
  for (int step = 0; step < 14; ++step) Step(AnswerTo(1));
  EXPECT_EQ(duties_.LinkDelay(), kPeriod);
}

TEST_F(DutiesTest, IgnoresMalformedAnswers) {
  Step(AnswerTo());
  for (const auto spoil : std::initializer_list<void (*)(v1::Answer&)>{
           [](v1::Answer& answer) { answer.clear_fallback(); }, [](v1::Answer& answer) { answer.add_control(0); },
           [](v1::Answer& answer) { answer.set_control(0, NAN); }, [](v1::Answer& answer) { answer.set_sequence(1); },
           [](v1::Answer& answer) { answer.mutable_fallback()->set_gains(1, HUGE_VAL); }}) {
    v1::Answer answer = AnswerTo();
    spoil(answer);
    EXPECT_EQ(Step(answer), kBraking);
  }
}

TEST_F(DutiesTest, ComesToRestEvenIfTheClockFails) {
  Step(AnswerTo());
  for (int step = 0; step < 8; ++step) Step(std::nullopt, step % 2 == 0 ? NAN : 0);
  EXPECT_EQ(decision_.control[0], kResting);
  EXPECT_EQ(decision_.arming, Arming::kHolding);
}

TEST_F(DutiesTest, AfterAStopNoEarlierTickCounts) {
  Step(AnswerTo());
  Step();
  duties_.Stop();
  EXPECT_EQ(Step(AnswerTo(1)), kBraking);
  for (int step = 0; step < 8; ++step) EXPECT_EQ(Step(AnswerTo()), kAnswered);
  EXPECT_EQ(decision_.arming, Arming::kStopping);
  Step(AnswerTo());
  EXPECT_EQ(decision_.arming, Arming::kHolding);
}

}  // namespace
}  // namespace understudy::client

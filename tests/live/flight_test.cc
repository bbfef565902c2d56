// The rules of a flight, on a clock that the test moves.
#include "live/flight.h"

#include <gtest/gtest.h>

#include <optional>
#include <vector>

namespace understudy::live {
namespace {

using std::chrono::milliseconds;

// At 100 Hz, full stick reaches the goal after 1 s, or the wall on the other side after 4 s.
class FlightTest : public ::testing::Test {
 protected:
  void Open(const Flight::Rules& rules) {
    static const auto stage = std::make_shared<Stage>(
        *model::ReadScene(
            {"scene", "{name: s, rate: 100, limits: {wall: x + 3.995}, margin: 0.1, goal: x - 0.995}"},
            {"plant", "{name: p, states: [{name: x}], controls: [{name: u, min: -1, max: 1}], dynamics: {x: u}}"}),
        "");
    Cockpit::Setup setup{.stage = stage, .world = *stage->World(), .method = "none"};
    setup.methods["none"] = *stage->MakeArbiter(assist::Method::kNone, {});
    cockpit_.emplace(std::move(setup));
    flight_.emplace(*cockpit_, rules, [this](const v1::FlyReply& reply) { replies_.push_back(reply); }, now_);
  }

  void Resume() {
    v1::FlyRequest request;
    request.set_resume(true);
    ASSERT_TRUE(flight_->Take(request, now_).ok());
  }

  void Pause(v1::FlightPause::Cause cause) {
    v1::FlyRequest request;
    request.set_pause(cause);
    ASSERT_TRUE(flight_->Take(request, now_).ok());
  }

  // With a stick, the station holds it and sees every frame. Without, it is silent.
  void Pass(milliseconds time, std::optional<double> stick = std::nullopt) {
    for (const auto end = now_ + time; now_ < end; now_ += milliseconds(1)) {
      v1::FlyRequest request;
      request.mutable_input()->add_axes(stick.value_or(0));
      request.mutable_input()->set_seen(ticks());
      ASSERT_TRUE(!stick || flight_->Take(request, now_).ok());
      flight_->Advance(now_);
    }
  }

  int ticks() const { return cockpit_->episode().ticks; }
  std::string Ending() const {
    const v1::FlightEnded ended = flight_->Ended();
    return !flight_->over() ? "not over" : ended.interruption().empty() ? ended.outcome() : ended.interruption();
  }

  Flight::Clock::time_point now_;
  std::optional<Cockpit> cockpit_;
  std::optional<Flight> flight_;
  std::vector<v1::FlyReply> replies_;
};

TEST_F(FlightTest, WaitsToBeStartedAndThenKeepsItsTimeScale) {
  Open({.time_scale = 0.2});
  Pass(milliseconds(5000), 1);
  EXPECT_EQ(ticks(), 0);
  Resume();
  Pass(milliseconds(1000), 1);
  EXPECT_EQ(ticks(), 20);
  Pass(milliseconds(4000), 1);
  EXPECT_EQ(Ending(), "success");
  EXPECT_EQ(replies_.size(), 1 + 100);
  EXPECT_TRUE(replies_.back().frame().last());
}

TEST_F(FlightTest, SendsNoMoreFramesThanADisplayShows) {
  Open({.time_scale = 4});
  Resume();
  Pass(milliseconds(1000), 0);
  EXPECT_EQ(ticks(), 400);
  EXPECT_EQ(replies_.size(), 1 + 100);
}

TEST_F(FlightTest, AnInputActsOnTheNextTick) {
  Open({});
  Resume();
  Pass(milliseconds(105), 0);
  Pass(milliseconds(10), 1);
  EXPECT_NEAR(replies_.back().frame().state(0), 0.01, 1e-12);
}

TEST_F(FlightTest, AServerThatStallsDoesNotRaceToCatchUp) {
  Open({});
  Resume();
  Pass(milliseconds(100), 0);
  now_ += milliseconds(2000);
  Pass(milliseconds(100), 0);
  EXPECT_EQ(ticks(), 20);
}

TEST_F(FlightTest, ASilentStationPausesItAndItGoesOnFromThere) {
  Open({.trial = true});
  Resume();
  Pass(milliseconds(200), 1);
  Pass(milliseconds(30'000));
  EXPECT_NEAR(ticks(), 20 + 35, 1);
  EXPECT_EQ(replies_.back().paused().cause(), v1::FlightPause::SLOW_LINK);
  Pass(milliseconds(1000), 1);
  EXPECT_EQ(Ending(), "not over") << "only the pilot goes on";
  Resume();
  Pass(milliseconds(1000), 1);
  EXPECT_EQ(Ending(), "success");
}

TEST_F(FlightTest, ALongPauseVoidsATrial) {
  Open({.trial = true});
  Resume();
  Pause(v1::FlightPause::GAMEPAD_LOST);
  Pass(milliseconds(59'999));
  EXPECT_EQ(Ending(), "not over");
  Pass(milliseconds(2));
  EXPECT_EQ(Ending(), "the gamepad was unplugged");
  EXPECT_EQ(flight_->Ended().outcome(), "interrupted");
}

TEST_F(FlightTest, ACrashSoonAfterAPauseIsVoidOnlyInATrial) {
  for (const auto& [trial, before, ending] :
       {std::tuple(true, 900, "crash"), std::tuple(true, 1100, "the page was hidden"),
        std::tuple(false, 1100, "crash")}) {
    Open({.trial = trial});
    Resume();
    Pass(milliseconds(before), -1);
    Pause(v1::FlightPause::HIDDEN);
    Resume();
    Pass(milliseconds(5000), -1);
    EXPECT_EQ(Ending(), ending);
  }
}

TEST_F(FlightTest, SoIsRunningOutOfTime) {
  for (const auto& [before, ending] : {std::pair(16'000, "timeout"), std::pair(18'000, "the gamepad was unplugged")}) {
    Open({.trial = true});
    Resume();
    Pass(milliseconds(before), 0);
    Pause(v1::FlightPause::GAMEPAD_LOST);
    Resume();
    Pass(milliseconds(5000), 0);
    EXPECT_EQ(Ending(), ending);
  }
}

TEST_F(FlightTest, APauseThatThePilotAsksForExcusesNoCrash) {
  for (const bool crashed_already : {false, true}) {
    Open({.trial = true});
    Resume();
    Pass(milliseconds(3900), -1);
    if (crashed_already) Pass(milliseconds(200));
    Pause(v1::FlightPause::ASKED);
    Resume();
    Pass(milliseconds(1000), -1);
    EXPECT_EQ(Ending(), "crash");
  }
}

TEST_F(FlightTest, NorDoesItTakeAwayTheExcuseOfAFault) {
  Open({.trial = true});
  Resume();
  for (const auto cause : {v1::FlightPause::HIDDEN, v1::FlightPause::ASKED}) {
    Pass(milliseconds(1500), -1);
    Pause(cause);
    Resume();
  }
  Pass(milliseconds(2000), -1);
  EXPECT_EQ(Ending(), "the page was hidden");
}

TEST_F(FlightTest, ACrashThatTheStationMayNotHaveSeenComingIsVoid) {
  for (const bool hidden : {false, true}) {
    Open({.trial = true});
    Resume();
    Pass(milliseconds(3900), -1);
    Pass(milliseconds(200));
    ASSERT_TRUE(cockpit_->over());
    EXPECT_EQ(Ending(), "not over");
    if (hidden) Pause(v1::FlightPause::HIDDEN);
    Pass(milliseconds(300));
    EXPECT_EQ(Ending(), hidden ? "the page was hidden" : "the link was too slow");
  }
}

class Contrary final : public simulation::Arbiter {
 public:
  simulation::Decision Decide(const simulation::Tick&) override {
    return {.control = control_, .authority = simulation::Authority::kAutonomy};
  }
  void Reset() override {}

 private:
  std::vector<double> control_ = {-1};
};

TEST(BlindedFrame, ShowsTheStickWhateverActedOnASlowControl) {
  const auto stage = std::make_shared<Stage>(
      *model::ReadScene({"scene", "{name: s, rate: 100, limits: {wall: x + 4}, margin: 0.1, goal: x - 1}"},
                        {"plant",
                         "{name: p, states: [{name: x}], controls: [{name: u, min: -1, max: 1, max_rate: 10}], "
                         "dynamics: {x: u}}"}),
      "");
  Cockpit::Setup setup{.stage = stage, .world = *stage->World(), .method = "other", .shown = Cockpit::Shown::kNothing};
  setup.methods["other"] = std::make_unique<Contrary>();
  Cockpit cockpit(std::move(setup));
  v1::FlyRequest::Input input;
  input.add_axes(1);
  ASSERT_TRUE(cockpit.Hold(input).ok());
  for (int tick = 0; tick < 5; ++tick) {
    cockpit.Step();
    EXPECT_NEAR(cockpit.Frame().asked(0), 1, 1e-12);
  }
}

}  // namespace
}  // namespace understudy::live

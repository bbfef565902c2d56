#include "live/flight.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace understudy::live {
namespace {

constexpr double kLongestLag = 0.35;         // Real seconds of frames that the station has not seen.
constexpr double kLongestCatchingUp = 0.05;  // A server that is later than this lets the clock slip, rather than race.
constexpr double kRecovery = 3;              // Simulated seconds after a fault in which a failure may be due to it.
constexpr double kLongestTrialPause = 60;
constexpr double kLongestWait = 600;

Flight::Clock::time_point After(Flight::Clock::time_point time, double seconds) {
  return time + std::chrono::round<Flight::Clock::duration>(std::chrono::duration<double>(seconds));
}

std::string Describe(v1::FlightPause::Cause cause) {
  static constexpr std::array<const char*, v1::FlightPause::Cause_ARRAYSIZE> kCauses = {
      "the flight was paused", "the page was hidden", "the gamepad was unplugged", "the link was too slow"};
  return kCauses.at(cause);
}

}  // namespace

Flight::Flight(Cockpit& cockpit, const Rules& rules, Send send, Clock::time_point now)
    : cockpit_(cockpit),
      rules_(rules),
      send_(std::move(send)),
      tick_seconds_(1 / (cockpit.rate() * rules.time_scale)),
      ticks_in_frame_(static_cast<int>(std::ceil(1 / (tick_seconds_ * kMostFramesASecond)))),
      due_(rules.lockstep ? Clock::time_point::max() : After(now, kLongestWait)) {
  v1::FlyReply reply;
  *reply.mutable_opened() = cockpit.Opened();
  reply.mutable_opened()->set_time_scale(rules.time_scale);
  send_(reply);
  if (cockpit.over()) phase_ = Phase::kOver;
}

absl::Status Flight::Take(const v1::FlyRequest& request, Clock::time_point now) {
  switch (request.kind_case()) {
    case v1::FlyRequest::kInput:
      if (absl::Status status = cockpit_.Hold(request.input()); !status.ok()) return status;
      seen_ = std::clamp(request.input().seen(), seen_, cockpit_.episode().ticks);
      if (phase_ == Phase::kFailed && seen_ == cockpit_.episode().ticks) phase_ = Phase::kOver;
      if (rules_.lockstep) Fly(1, now);
      return absl::OkStatus();
    case v1::FlyRequest::kResume:
      if (!rules_.lockstep) Resume(now);
      return absl::OkStatus();
    case v1::FlyRequest::kPause:
      if (!v1::FlightPause::Cause_IsValid(request.pause())) return BadInput({.key = "pause"}, "there is no such cause");
      Pause(request.pause(), now);
      return absl::OkStatus();
    case v1::FlyRequest::kAssist:
      return cockpit_.Assist(request.assist());
    case v1::FlyRequest::kQuit:
      if (phase_ == Phase::kFailed) phase_ = Phase::kOver;
      Interrupt("the pilot ended it");
      return absl::OkStatus();
    default:
      return BadInput({.key = "request"},
                      "after `open`, each must have `input`, `resume`, `pause`, `assist` or `quit`");
  }
}

void Flight::Advance(Clock::time_point now) {
  if (now < due_) return;
  if (phase_ == Phase::kWaiting) {
    Interrupt("nobody began it");
  } else if (phase_ == Phase::kPaused) {
    Interrupt(Describe(cause_));
  } else if (phase_ == Phase::kFailed || (cockpit_.episode().ticks - seen_) * tick_seconds_ > kLongestLag) {
    Pause(v1::FlightPause::SLOW_LINK, now);
  } else if (phase_ == Phase::kFlying) {
    due_ = After(now > After(due_, kLongestCatchingUp) ? now : due_, ticks_in_frame_ * tick_seconds_);
    Fly(ticks_in_frame_, now);
  }
}

void Flight::Fly(int ticks, Clock::time_point now) {
  for (; ticks > 0 && !cockpit_.over(); --ticks) cockpit_.Step();
  v1::FlyReply reply;
  *reply.mutable_frame() = cockpit_.Frame();
  send_(reply);
  if (!cockpit_.over()) return;
  if (!rules_.trial || cockpit_.episode().outcome == simulation::Outcome::kSuccess) {
    phase_ = Phase::kOver;
  } else if (cockpit_.time() - faulted_at_ <= kRecovery) {
    Interrupt(Describe(fault_));
  } else {
    phase_ = Phase::kFailed;
    due_ = After(now, kLongestLag);
  }
}

void Flight::Pause(v1::FlightPause::Cause cause, Clock::time_point now) {
  // A pause that the pilot asks for excuses no failure, or they could choose which attempts count.
  const bool asked = cause == v1::FlightPause::ASKED;
  if (phase_ == Phase::kFailed && asked) phase_ = Phase::kOver;
  if (phase_ == Phase::kFailed) Interrupt(Describe(cause));
  if (phase_ != Phase::kFlying) return;
  phase_ = Phase::kPaused;
  due_ = After(now, rules_.trial ? kLongestTrialPause : kLongestWait);
  cause_ = cause;
  if (!asked) {
    faulted_at_ = cockpit_.time();
    fault_ = cause;
  }
  slow_links_ += cause == v1::FlightPause::SLOW_LINK ? 1 : 0;
  cockpit_.NotePause();
  v1::FlyReply reply;
  reply.mutable_paused()->set_cause(cause);
  send_(reply);
}

void Flight::Resume(Clock::time_point now) {
  if (phase_ != Phase::kWaiting && phase_ != Phase::kPaused) return;
  phase_ = Phase::kFlying;
  due_ = now;
}

void Flight::Interrupt(const std::string& why) {
  if (std::exchange(phase_, Phase::kOver) != Phase::kOver) interruption_ = why;
}

v1::FlightEnded Flight::Ended() const {
  const simulation::Episode& episode = cockpit_.episode();
  v1::FlightEnded ended;
  ended.set_outcome(std::string(interruption_.empty() ? NameOf(episode.outcome) : "interrupted"));
  ended.set_interruption(interruption_);
  ended.set_seconds(cockpit_.time());
  if (cockpit_.shown() != Cockpit::Shown::kNothing)
    ended.set_changed(1.0 * episode.changed / std::max(episode.ticks, 1));
  return ended;
}

}  // namespace understudy::live

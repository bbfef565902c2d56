// Runs a cockpit by the clock for a station, by the rules in flights.proto: when it pauses, and when it does not count.
#pragma once

#include <absl/status/status.h>

#include <chrono>
#include <functional>
#include <string>

#include "live/cockpit.h"
#include "understudy/v1/flights.pb.h"

namespace understudy::live {

// For one thread at a time. It is told the time, and reads no clock.
class Flight {
 public:
  using Clock = std::chrono::steady_clock;
  using Send = std::function<void(const v1::FlyReply&)>;

  struct Rules {
    double time_scale = 1;
    bool lockstep = false;
    bool trial = false;
  };

  // Sends `opened`.
  Flight(Cockpit& cockpit, const Rules& rules, Send send, Clock::time_point now);

  // Any request but `open`.
  absl::Status Take(const v1::FlyRequest& request, Clock::time_point now);
  // Does what is due.
  void Advance(Clock::time_point now);
  // Ends it, unless it is over.
  void Interrupt(const std::string& why);

  Clock::time_point due() const { return due_; }
  bool started() const { return phase_ != Phase::kWaiting; }
  bool flying() const { return phase_ == Phase::kFlying; }
  bool over() const { return phase_ == Phase::kOver; }
  int slow_links() const { return slow_links_; }  // How often the link has paused it.
  // Once it is over; with no recording yet.
  v1::FlightEnded Ended() const;

 private:
  enum class Phase : uint8_t {
    kWaiting,
    kFlying,
    kPaused,
    kFailed,  // A trial that has crashed or run out of time, until the station has seen that.
    kOver,
  };

  void Fly(int ticks, Clock::time_point now);
  void Pause(v1::FlightPause::Cause cause, Clock::time_point now);
  void Resume(Clock::time_point now);

  Cockpit& cockpit_;
  const Rules rules_;
  const Send send_;
  const double tick_seconds_;  // Real ones.
  const int ticks_in_frame_;
  Phase phase_ = Phase::kWaiting;
  Clock::time_point due_;
  int seen_ = 0;
  int slow_links_ = 0;
  v1::FlightPause::Cause cause_ = v1::FlightPause::ASKED;  // Of the last pause.
  // The last pause that the pilot did not ask for: its simulated time, and its cause.
  double faulted_at_ = -model::kUnlimited;
  v1::FlightPause::Cause fault_ = v1::FlightPause::SLOW_LINK;
  std::string interruption_;
};

}  // namespace understudy::live

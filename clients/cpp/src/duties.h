// What a robot applies, given the answers that did and did not come: the client's duties of control.proto, apart from
// the link and the wall clock.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "understudy/estimate.h"
#include "understudy/feedback.h"
#include "understudy/stream.h"

namespace understudy::client {

class Duties {
 public:
  // `first_delay` stands for the link's until that is measured. Unset for lock-step, in which it is always 0.
  Duties(const v1::StreamOpened& opened, std::optional<double> first_delay);

  void Stop();
  void Arm();
  void EndEpisode();

  // A step is Begin, then Take for each answer that comes, then Finish. Begin returns the tick's sequence.
  uint64_t Begin(double time);
  // May swap the answer's contents for others.
  void Take(v1::Answer& answer, double waited);
  void Finish(const std::vector<double>& state, double waited, Decision& decision);
  // If the robot applied something else than the decision.
  void NoteApplied(const std::vector<double>& control);

  Arming arming() const { return arming_; }
  double LinkDelay() const;

 private:
  static constexpr double kNever = -std::numeric_limits<double>::infinity();

  void TakeIdleControl();
  bool IsUsable(const v1::Answer& answer, double age) const;
  // What the fallback steers by.
  const std::vector<double>& StateFrom(const std::vector<double>& sensed, double age);

  size_t states_;
  size_t measurements_;
  double period_;
  Limits limits_;
  Limits gentle_;  // With the rates of the fallback in hand.
  std::vector<double> idle_control_;
  std::optional<double> first_delay_;

  uint64_t sequence_ = 0;
  uint64_t first_wanted_ = 1;  // Answers to earlier ticks are superseded, or from before a stop or this episode.
  double latest_time_ = kNever;
  double now_ = kNever;
  std::vector<double> applied_;  // In the last step,
  double applied_at_ = kNever;   // and its time.
  Estimate estimate_;
  double estimated_at_ = kNever;

  Arming arming_ = Arming::kArmed;
  double armed_at_ = kNever;
  std::optional<double> stopped_at_;

  v1::Answer in_hand_;
  bool fresh_ = false;                 // Whether it came in this step.
  std::optional<double> newest_time_;  // Of this step's newest answer, usable or not.
  v1::Answer::Fault fault_ = v1::Answer::NO_FAULT;
  std::array<double, 16> ages_{};
  uint64_t noted_ = 0;
};

}  // namespace understudy::client

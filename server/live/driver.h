// Answers one robot's ticks, however bad they are.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "assist/filter.h"
#include "cloning/policy.h"
#include "execution/follower.h"
#include "live/intake.h"
#include "live/metrics.h"
#include "live/open_trials.h"
#include "live/recorder.h"
#include "live/roster.h"
#include "live/scanner.h"
#include "live/senses.h"
#include "understudy/v1/control.pb.h"

namespace understudy::live {

// A ratio of two times that is above 1 by less than this may be 1.
inline constexpr double kRounding = 1 + 1e-9;

// For one thread at a time. Once it is made, only EndEpisode allocates, locks or waits.
class Driver {
 public:
  // There is a filter, or a follower, or both.
  struct Parts {
    v1::StreamOpened opened;
    OwnObstacles own_obstacles;
    Senses senses;
    std::optional<Scanner> scanner;
    model::DeadMan dead_man = model::DeadMan::kNone;
    std::unique_ptr<assist::Filter> filter;
    double least_delay = 0;  // To allow for, even if a tick states less.
    // For another method than the filter, which then only supplies the fallback and acts when there is no input.
    std::unique_ptr<simulation::Arbiter> arbiter;
    bool unassisted = false;                       // Whether that method is `none`.
    std::unique_ptr<cloning::PolicyPilot> policy;  // Only with a filter, and without a follower.
    std::unique_ptr<execution::Follower> follower;
    double longest_period = 0;          // For which its plan was verified.
    std::vector<double> first_control;  // Of its plan.
    int most_fallback_rows = assist::kMaxFallbackRows;
    std::shared_ptr<const OpenTrial> trial;  // Until the recorder has stored the first episode.
    std::unique_ptr<Recorder> recorder;
    std::shared_ptr<Vitals> vitals;
    std::vector<std::shared_ptr<void>> kept;  // For as long as the stream is open.
  };

  Driver(Parts parts, Metrics& metrics);
  ~Driver() { metrics_.streams().Decrement(); }

  const v1::StreamOpened& opened() const { return parts_.opened; }

  // Valid until the next call.
  const v1::DriveReply& Answer(const v1::Tick& message);
  // For a tick that a newer one has superseded.
  void Skip(const v1::Tick& message);
  v1::EpisodeEnded EndEpisode(const v1::EndEpisode& end);

 private:
  Intake::Checked Receive(const v1::Tick& message);
  void Interlock(const v1::Tick& message, Intake::Checked& checked);
  v1::Answer::Fault Sense(const v1::Applied& applied, simulation::Tick& tick);
  void Record(const v1::Tick& message, simulation::Tick tick, const v1::Answer* answer);
  void AllowForAnswersOnTheirWay(const v1::Tick& message, simulation::Tick& tick);
  void Follow(Intake::Checked& checked, v1::Answer& answer);
  void FlyPolicy(Intake::Checked& checked, v1::Answer& answer);
  // These return false if they could compute no control.
  bool Arbitrate(const Intake::Checked& checked, bool stop, v1::Answer& answer);
  bool PassPlan(const simulation::Tick& tick, v1::Answer& answer);
  bool Finish(const execution::FeedbackTable& fallback, double rest_time, v1::Answer& answer);
  void Reject(v1::Answer::Fault fault, v1::Answer& answer);
  void Forget();

  Parts parts_;
  Metrics& metrics_;
  Intake intake_;
  double period_;
  execution::FeedbackTable idle_;
  v1::DriveReply reply_;

  uint64_t missed_deadlines_ = 0;
  std::optional<double> in_step_at_;  // The time of the last tick that reported no fallback.
  bool out_of_step_ = false;          // Whether the input is ignored, since it is unknown when it would act.
  double delay_floor_ = 0;            // The least delay stated of late.
  double floor_time_ = -model::kUnlimited;
  double unsteady_until_ = -model::kUnlimited;
  double settling_until_ = -model::kUnlimited;
  double certified_until_ = -model::kUnlimited;  // When the last certified fallback comes to rest.
  std::optional<double> followed_at_;            // The time of the plan's last tick, once it has begun.
  bool plan_given_up_ = false;
  bool unseeing_ = false;  // Whether this tick lacks a scan to drive on.
  bool halted_ = false;    // That, or its dead-man input is released.
  // The last control given, and whether the filter and the other arbiter believe that they gave another.
  std::vector<double> given_;
  bool filter_overruled_ = true;  // It takes the idle control to be the one that holds the scene's rest.
  bool arbiter_overruled_ = false;
  execution::FeedbackTable fallback_;  // The last one given, without its feedback.
  int64_t rejected_ = 0;               // Ticks since then.
};

}  // namespace understudy::live

// Turns what a robot reports into a whole state, in which no angle jumps.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <span>
#include <vector>

#include "estimation/allowance.h"
#include "estimation/estimator.h"
#include "execution/executable.h"
#include "execution/linear_models.h"
#include "simulation/arbiter.h"
#include "understudy/v1/control.pb.h"

namespace understudy::live {

// For one thread at a time. Only Create allocates.
class Senses {
 public:
  struct Options {
    bool measured = false;  // Whether ticks carry the plant's measurements, rather than its state.
    const execution::ExecutablePlan* plan = nullptr;
    std::optional<double> time_scale;  // Of the safety filter, if there is one.
    size_t most_fallback_rows = 0;
  };
  static absl::StatusOr<Senses> Create(const model::Scene& scene, const Options& options,
                                       const symbolic::CompilerOptions& compiling);

  // Replaces the tick's state, which is valid until the next call, and sets its allowance. `control` began to act `lag`
  // seconds after the last tick's time. Returns a fault if the tick must be rejected.
  v1::Answer::Fault Take(simulation::Tick& tick, std::span<const double> control, double lag);
  // Whether a tick at this time would come after the episode's last.
  bool Follows(double time) const { return time_ && time > *time_; }
  // Moves the last state's angles by whole turns to be near the start's.
  void Unwind();
  // Whether the last state is near the plan's start, however wrong its estimate may well be.
  bool AtStart() const;
  // The last state, followed by the readings that it was estimated from.
  std::span<const double> record() const { return record_; }

  // Adds what a robot needs to follow the fallback by its own senses.
  void Describe(const execution::FeedbackTable& fallback, v1::Answer& answer);
  // Makes room for that.
  void Reserve(v1::Answer& answer) const;

  void NewEpisode() { time_.reset(); }

 private:
  bool Estimate(const simulation::Tick& tick, std::span<const double> control, double lag);
  void Restart(double time, std::span<const double> guess);
  // Returns the control that acts at `until`.
  std::span<const double> Advance(double until);
  bool Allow(simulation::Tick& tick);

  std::vector<double> start_;
  std::vector<double> start_tolerance_;
  std::vector<int> periodic_;
  std::vector<double> record_;
  std::optional<double> time_;  // Of the last tick in this episode.

  std::optional<estimation::Estimator> estimator_;
  std::optional<execution::LinearModels> models_;
  double longest_gap_ = 0;
  // The latest controls and when each began to act, in a ring.
  Matrix controls_;
  Vector begins_;
  int newest_ = 0;

  std::optional<estimation::Allowance> allowance_;
  double time_scale_ = 0;
  double margin_ = 0;
  double last_allowance_ = 0;
  double settled_by_ = 0;  // The time from which ticks are judged, however poor the estimate.
};

}  // namespace understudy::live

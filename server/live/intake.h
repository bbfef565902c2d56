// Checks a client's ticks, so that no arbiter ever sees a bad one.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "live/own_obstacles.h"
#include "model/plant.h"
#include "simulation/arbiter.h"
#include "understudy/v1/control.pb.h"

namespace understudy::live {

// Whether there are `count` of them, none is NaN, and none is so large that arithmetic on it could overflow.
bool AreNumbers(std::span<const double> values, size_t count);

inline std::span<const double> Span(const google::protobuf::RepeatedField<double>& values) {
  return {values.data(), static_cast<size_t>(values.size())};
}

// Never allocates after it is made.
class Intake {
 public:
  // `tick` has no input yet, and is valid until the next call and for as long as the message is.
  struct Checked {
    // The first fault stands.
    void Note(v1::Answer::Fault found) { fault = fault == v1::Answer::NO_FAULT ? found : fault; }

    v1::Answer::Fault fault = v1::Answer::NO_FAULT;
    bool rejected = false;
    simulation::Tick tick;
  };

  Intake(const v1::StreamOpened& shape, OwnObstacles own);

  // `given` is the last answer's control. The tick's state is as the robot sent it, and so may be measurements.
  Checked Check(const v1::Tick& message, std::span<const double> given);
  // Whether it is a state, or else the measurements, as this stream's ticks carry.
  bool IsSensed(std::span<const double> values) const;
  // Sets the input, unless it is unusable, and notes any fault.
  void TakeInput(std::span<const double> input, Checked& checked);
  // Empty if it is not known.
  std::span<const double> ControlOf(const v1::Applied& applied) const;
  // To the control's limits, and to what its max_rate lets it reach in the last tick.
  double Clip(int control, double value) const;
  // Whether the controls can reach these in so many seconds.
  bool CanReach(std::span<const double> controls, double seconds) const;
  bool HasRateLimits() const;

  void NewEpisode() { times_.reset(); }

 private:
  struct Times {
    double first = 0;
    double last = 0;
    uint64_t sequence = 0;  // Of the last.
  };

  v1::Answer::Fault Rejection(const v1::Tick& message);
  bool ReadObstacles(const v1::Tick& message);

  size_t states_;
  size_t dimensions_;
  size_t measurements_;
  double period_;
  std::vector<model::Signal> controls_;
  OwnObstacles own_;

  uint64_t sequence_ = 0;
  std::optional<Times> times_;  // Of this episode's ticks that were not rejected.
  std::vector<double> last_;    // The control before the last tick,
  double interval_ = 0;         // and the time that it has to move on.
  std::vector<double> input_;
  std::vector<simulation::Obstacle> obstacles_;
};

}  // namespace understudy::live

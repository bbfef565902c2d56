// Checks a client's ticks, so that no arbiter ever sees a bad one.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "live/own_obstacles.h"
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

  Checked Check(const v1::Tick& message);
  // Sets the input, unless it is unusable, and notes any fault.
  void TakeInput(std::span<const double> input, Checked& checked);
  // Empty if it is not known.
  std::span<const double> ControlOf(const v1::Applied& applied) const;
  double Clip(int control, double value) const;

  void NewEpisode() { times_.reset(); }

 private:
  struct Times {
    double first = 0;
    double last = 0;
  };

  v1::Answer::Fault Rejection(const v1::Tick& message);
  bool ReadObstacles(const v1::Tick& message);

  size_t states_;
  size_t dimensions_;
  std::vector<double> min_;
  std::vector<double> max_;
  OwnObstacles own_;

  uint64_t sequence_ = 0;
  std::optional<Times> times_;  // Of this episode's ticks that were not rejected.
  std::vector<double> input_;
  std::vector<simulation::Obstacle> obstacles_;
};

}  // namespace understudy::live

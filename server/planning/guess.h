// Controls to start a solve from.
#pragma once

#include "model/task.h"
#include "planning/problem.h"
#include "symbolic/tape.h"

namespace understudy::planning {

// A solve that cannot start, or that starts where the cost is flat, is tried again from the next of these.
enum class Attempt : uint8_t {
  kAsGiven,  // The warm start, or the plant's own first guess.
  kHeld,     // The same, guided by the start held still, so that feedback keeps the first roll-out from diverging.
  kNudged,   // The same with a small wave added, which leaves a saddle point or a singularity.
  kMiddle,   // The middle of the limits, with that wave.
  kNone,
};

class Guesser {
 public:
  explicit Guesser(const model::Task& task);

  // Within the limits. Valid until the next call.
  const Matrix& Controls(const Problem& problem, Attempt attempt);
  // The problem's own, or else the plant's first guess at the start, within the limits.
  Vector ControlBefore(const Problem& problem);

 private:
  void FillFromPlant(const Problem& problem);

  std::vector<model::Signal> signals_;
  symbolic::Tape initial_;  // From the start, the parameters and the time.
  bool varies_with_time_;
  Matrix controls_;
};

}  // namespace understudy::planning

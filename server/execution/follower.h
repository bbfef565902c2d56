// Runs an executable plan, tick by tick. Its control goes to the robot, or to an arbiter as the pilot's input.
#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <memory>
#include <span>

#include "execution/executable.h"
#include "execution/feedback_table.h"

namespace understudy::execution {

enum class Phase : uint8_t {
  kRefused,   // The robot is not at the plan's start. There is no control, and the plan has not begun.
  kMoving,    // Before the impact.
  kStopping,  // In the follow-through.
  kFinished,  // The control holds the plant at rest, for ever.
};

struct Command {
  Phase phase = Phase::kRefused;
  std::span<const double> control;  // Within the limits, and valid until the next call. Empty when refused.
  // The first state that is outside its tolerance, or -1. Once the plan has begun, the control still steers back to the
  // plan, but nothing was verified so far from it.
  int stray_state = -1;
  bool replanned = false;  // Whether the control comes from a new plan rather than from the table.
};

// For one thread at a time. Follow, LastFallback and Reset never allocate, lock or wait.
class Follower {
 public:
  virtual ~Follower() = default;

  // The plan begins at the `time` of the first call that finds the robot at its start. `time` is in seconds and never
  // falls, and `state` is finite and of the right size.
  virtual Command Follow(double time, std::span<const double> state) = 0;

  struct Fallback {
    FeedbackTable table;   // Its times are seconds from the last tick's time. Empty until the plan has begun.
    double rest_time = 0;  // From when the plant is at rest, and the last row holds it there.
  };
  // What to do if no further command comes: the rest of the plan's `fallback`. Valid until the next call.
  virtual const Fallback& LastFallback() = 0;

  // Waits for a robot at the start again.
  virtual void Reset() = 0;
};

// Tracks the table.
std::unique_ptr<Follower> MakeTracker(std::shared_ptr<const ExecutablePlan> plan);

struct ReplanOptions {
  absl::Duration budget = absl::Milliseconds(5);  // For each solve.
  // For a simulator that waits for each answer: Follow then solves by itself, and so does allocate and take time.
  bool lockstep = false;
};

// Plans again from each tick's state, on a thread of its own. A tick uses the latest new plan that was verified and
// found better than the table, or else the table. `task` and `problem` are those that `plan` was made for.
absl::StatusOr<std::unique_ptr<Follower>> MakeReplanner(std::shared_ptr<const ExecutablePlan> plan,
                                                        const model::Task& task, const planning::Problem& problem,
                                                        const ReplanOptions& options, symbolic::Compiler& compiler);

}  // namespace understudy::execution

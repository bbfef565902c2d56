// Whatever stands between a pilot and a plant. The simulator and a robot's stream call it in the same way.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace understudy::simulation {

inline constexpr int kMaxObstacles = 256;

// Coordinates beyond the scene's dimensions are zero.
struct Obstacle {
  std::array<double, 3> at{};
  std::array<double, 3> velocity{};
  double radius = 0;
};

class Scan;

// Every number is finite, and every span has its right size.
struct Tick {
  double time = 0;  // Seconds, at which the state and the obstacles were seen.
  std::span<const double> state;
  // Within the control limits. Empty when the pilot's input is missing or unusable: the arbiter must then act alone.
  std::span<const double> input;
  std::span<const Obstacle> obstacles;
  double delay = 0;  // Seconds from `time` until this tick's answer takes effect. Until then the earlier answers act.
  // Set if the plant is not running the earlier answers, as after a fallback: what it is running instead.
  std::span<const double> applied;
  double allowance = 0;        // For the error of an estimated state: more clearance to keep, in the margin's unit.
  const Scan* scan = nullptr;  // If the robot has a sensor: what it saw last. Space outside that is not free.
  bool brake_only = false;     // No backup but a plain stop may run, as when a dead-man input is released.
};

enum class Authority : uint8_t { kHuman, kAutonomy, kNobody };

enum class Reason : uint8_t {
  kUnassisted,  // Human: nothing was checked.
  kSafe,        // Human: a backup can still bring the plant to rest.
  kUnsafe,      // Autonomy: after the input no backup could, so one runs now.
  kNoBackup,    // Autonomy: none is certified even now, so the least bad one runs.
  kNoInput,     // Autonomy: there was no input to judge.
  kAgreed,      // Human, under Maxwell's demon: the input agrees with the autonomy.
  kDisagreed,   // Nobody, under Maxwell's demon: it does not, so the input is zero.
  kTooClose,    // Autonomy, under Maxwell's demon.
  kRejected,    // Autonomy: a stream's tick could not be judged. No arbiter says this.
  kNearest,     // Autonomy: the nearest control to the input that is certified, and within the bound on jerk.
};

struct Decision {
  std::span<const double> control;  // Valid until the next call. With kHuman, the input bit for bit.
  Authority authority = Authority::kHuman;
  Reason reason = Reason::kUnassisted;
  double clearance = 0;  // Now: the least distance to an obstacle or value of a limit, in the unit of the margin.
  bool certified = false;
};

// For one plant and one thread at a time. Decide never allocates, locks or waits.
class Arbiter {
 public:
  virtual ~Arbiter() = default;
  virtual Decision Decide(const Tick& tick) = 0;
  // Forgets the past, for a new episode.
  virtual void Reset() = 0;
};

}  // namespace understudy::simulation

// Episodes of a scene, with any pilot and any arbiter.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <span>

#include "simulation/arbiter.h"
#include "simulation/world.h"

namespace understudy::simulation {

class Pilot {
 public:
  virtual ~Pilot() = default;
  virtual void Begin(uint64_t seed) = 0;
  // Within the control limits, and valid until the next call. The tick has no input yet.
  virtual std::span<const double> Fly(const Tick& tick) = 0;
  // If not, reaching the scene's goal does not end an episode.
  virtual bool seeks_goal() const = 0;
};

struct Conditions {
  double delay = 0;        // Seconds; rounded to whole ticks.
  double model_error = 0;  // Each of the plant's parameters is off by a uniform share up to this, for a whole episode.
  double time_limit = 0;   // 0 for the scene's.
};

enum class Outcome : uint8_t { kSuccess, kCrash, kTimeout };

struct Episode {
  Outcome outcome = Outcome::kTimeout;
  int ticks = 0;
  int changed = 0;      // Ticks on which the control was not the input.
  int uncertified = 0;  // Ticks on which the arbiter did not certify safety.
  double least_clearance = std::numeric_limits<double>::infinity();
};

// Sees each tick with its decision and the control that acted over it, which under delay is an earlier decision's. At
// the end it sees the last state once more, with no input, decision or control.
using TickListener = std::function<void(const Tick&, const Decision*, std::span<const double> acted)>;

// An episode that runs one tick at a time. What it is given must outlive it.
class Stepper {
 public:
  Stepper(const World& world, Pilot& pilot, Arbiter& arbiter, const Conditions& conditions, uint64_t seed,
          TickListener listener = nullptr);
  ~Stepper();

  bool over() const { return over_; }
  // Not once it is over.
  void Step();

  // The present, which has no input yet.
  const Tick& now() const { return now_; }
  double clearance() const { return clearance_; }
  // So far. The outcome means nothing until it is over.
  const Episode& episode() const { return episode_; }

 private:
  struct Parts;

  void Judge();

  Pilot& pilot_;
  Arbiter& arbiter_;
  TickListener listener_;
  std::unique_ptr<Parts> parts_;
  Tick now_;
  double clearance_ = 0;
  Episode episode_;
  bool over_ = false;
};

// The same seed gives the same start, parameters, obstacles and noise, whatever the pilot and the arbiter.
Episode RunEpisode(const World& world, Pilot& pilot, Arbiter& arbiter, const Conditions& conditions, uint64_t seed,
                   const TickListener& listener = nullptr);

}  // namespace understudy::simulation

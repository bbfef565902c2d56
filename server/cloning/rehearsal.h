// Flies a policy in the simulator, with the scene's delay and model error.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "assist/filter.h"
#include "cloning/policy.h"

namespace understudy::cloning {

// Shares of episodes. In a scene with no goal, to last to the time limit is a success.
struct Score {
  int episodes = 0;
  double success = 0;
  double crash = 0;
  double timeout = 0;
  double changed = 0;  // A share of the ticks.
};

// Of episodes. No two purposes share any, nor do they with `trials`.
enum class Purpose : uint8_t { kExam, kReport, kChoice };
std::vector<uint64_t> Seeds(Purpose purpose, uint64_t seed, int count);

struct Flights {
  std::vector<uint64_t> seeds;
  bool assisted = false;
  simulation::TickListener on_tick;
  std::function<bool(const simulation::Episode& episode, bool succeeded)> on_end;  // Returns whether to go on.
};

class Rehearsal {
 public:
  explicit Rehearsal(const std::shared_ptr<const assist::Safeguard>& guard);

  const assist::Safeguard& guard() const { return *guard_; }
  Score Fly(simulation::Pilot& pilot, const Flights& flights);

 private:
  std::shared_ptr<const assist::Safeguard> guard_;
  assist::Filter filter_;
  std::unique_ptr<simulation::Arbiter> nobody_;
};

}  // namespace understudy::cloning

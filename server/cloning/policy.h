// A trained policy, and the pilot that flies it.
#pragma once

#include <span>

#include "cloning/network.h"
#include "cloning/senses.h"
#include "simulation/episode.h"

namespace understudy::cloning {

struct Policy {
  Senses senses;
  Network network;  // From what the senses give, to the controls.
};

// Fly never allocates. The world, whose plant must be like the one that the policy was trained for, must outlive it.
class PolicyPilot final : public simulation::Pilot {
 public:
  PolicyPilot(Policy policy, const simulation::World& world);
  PolicyPilot(const PolicyPilot&) = delete;
  PolicyPilot& operator=(const PolicyPilot&) = delete;

  void Begin(uint64_t) override {}
  std::span<const double> Fly(const simulation::Tick& tick) override;
  bool seeks_goal() const override { return true; }
  bool HasArrived(const simulation::Tick& tick);  // At the scene's goal.

 private:
  const simulation::World& world_;
  const Policy policy_;
  Eye eye_;
  Evaluator evaluate_;
  simulation::Gauge gauge_;
};

}  // namespace understudy::cloning

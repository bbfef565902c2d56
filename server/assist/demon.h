// The safety-aware Maxwell's demon algorithm (Broad, Murphey and Argall, Algorithm 1):
//
//   if clearance < epsilon:     u = u_autonomy
//   else if <u_h, u_a> >= 0:    u = u_human
//   else:                       u = 0
//
// The inner product is of stick positions, with each control's limits at -1 and 1. Zero is clipped to the limits.
#pragma once

#include <memory>
#include <vector>

#include "assist/autonomy.h"

namespace understudy::assist {

class Demon final : public simulation::Arbiter {
 public:
  Demon(std::shared_ptr<const simulation::World> world, std::unique_ptr<Autonomy> autonomy, double epsilon);

  // Never certifies anything.
  simulation::Decision Decide(const simulation::Tick& tick) override;
  void Reset() override { autonomy_->Reset(); }

 private:
  double Agreement(std::span<const double> input) const;

  std::shared_ptr<const simulation::World> world_;
  std::unique_ptr<Autonomy> autonomy_;
  double epsilon_;
  simulation::Gauge gauge_;
  std::vector<double> control_;
};

}  // namespace understudy::assist

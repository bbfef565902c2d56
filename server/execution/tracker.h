// The follower that tracks a plan's table. A replanner builds on it.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "execution/follower.h"

namespace understudy::execution {

class Tracker final : public Follower {
 public:
  explicit Tracker(std::shared_ptr<const ExecutablePlan> plan);

  Command Follow(double time, std::span<const double> state) override;
  const Fallback& LastFallback() override;
  void Reset() override { began_.reset(); }

  // Seconds from the plan's beginning to the last tick.
  double elapsed() const { return elapsed_; }

 private:
  std::shared_ptr<const ExecutablePlan> plan_;
  std::optional<double> began_;
  double elapsed_ = 0;
  std::vector<double> control_;
  Fallback fallback_;
};

}  // namespace understudy::execution

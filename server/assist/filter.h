// The predictive safety filter: the pilot's input passes untouched whenever, after it, some backup manoeuvre can still
// bring the plant safely to rest. Otherwise a backup runs at once.
#pragma once

#include <memory>

#include "assist/feedback_table.h"
#include "assist/safeguard.h"
#include "simulation/arbiter.h"

namespace understudy::assist {

inline constexpr int kMaxFallbackRows = 12;

class Filter final : public simulation::Arbiter {
 public:
  explicit Filter(std::shared_ptr<const Safeguard> safeguard);
  ~Filter() override;

  simulation::Decision Decide(const simulation::Tick& tick) override;
  void Reset() override;

  struct Fallback {
    FeedbackTable table;   // Its times are seconds from the last tick's time.
    double rest_time = 0;  // From when the plant is at rest, and the last row holds it there.
  };
  // What to do if no further decision comes: the whole manoeuvre behind the last one. Valid until the next call, and
  // allocates nothing.
  const Fallback& LastFallback();
};

}  // namespace understudy::assist

// The predictive safety filter: the pilot's input passes untouched whenever, after it, some backup manoeuvre can still
// bring the plant safely to rest. Otherwise a backup runs at once.
#pragma once

#include <memory>

#include "assist/backup_search.h"
#include "assist/fallback.h"
#include "assist/safeguard.h"
#include "simulation/arbiter.h"

namespace understudy::assist {

class Filter final : public simulation::Arbiter {
 public:
  using Fallback = assist::Fallback;

  explicit Filter(std::shared_ptr<const Safeguard> safeguard);

  simulation::Decision Decide(const simulation::Tick& tick) override;
  void Reset() override;

  // What to do if no further decision comes: the whole manoeuvre behind the last one. Valid until the next call, and
  // allocates nothing.
  const Fallback& LastFallback();

  int64_t steps() const { return lookahead_.steps(); }  // Of roll-outs so far: a measure of work.

 private:
  void AwaitAnswer(const simulation::Tick& tick);
  bool Accepts(std::span<const double> input);

  std::shared_ptr<const Safeguard> guard_;
  simulation::Gauge gauge_;
  Lookahead lookahead_;
  BackupSearch search_;
  FallbackWriter writer_;
  Lookahead::Mark answered_;  // When this tick's answer takes effect.
  Lookahead::Mark held_;      // When its input has been held.
  Backup backup_;             // The last one that was certified or run.
  bool accepted_ = true;
  // The latest answers, which under delay are still to act, in a ring.
  Matrix answers_;
  Vector answer_times_;
  int newest_ = 0;
};

}  // namespace understudy::assist

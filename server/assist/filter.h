// The predictive safety filter: the pilot's input passes untouched whenever, after it, some backup manoeuvre can still
// bring the plant safely to rest. Otherwise a backup runs at once, or the nearest control to the input that leaves one.
#pragma once

#include <memory>
#include <optional>

#include "assist/backup_search.h"
#include "assist/fallback.h"
#include "assist/nearest.h"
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

  // Whether the last decision refused what was wanted, and found the nearest control instead.
  bool came_nearer() const { return holds_ && !accepted_; }
  int64_t steps() const { return lookahead_.steps(); }  // Of roll-outs so far: a measure of work.

 private:
  void AwaitAnswer(const simulation::Tick& tick);
  void Slew(Vector& control, const Vector& rates) const;
  bool Accepts();
  bool Brake();
  bool FindBackup(bool brake_only, double clearance);
  void RunBackup();
  bool ComeNearer(std::span<const simulation::Obstacle> obstacles);
  void HoldAnswer(const Vector& control);

  std::shared_ptr<const Safeguard> guard_;
  simulation::Gauge gauge_;
  Lookahead lookahead_;
  BackupSearch search_;
  NearestSearch nearest_;
  FallbackWriter writer_;
  Lookahead::Mark answered_;  // When this tick's answer takes effect.
  Lookahead::Mark held_;      // When its input has been held.
  Backup backup_;             // The last one that was certified or run.
  Backup stop_;
  bool accepted_ = true;  // Whether what was wanted passed on the last tick.
  bool holds_ = true;     // Whether the last answer is to be held before the backup begins.
  bool piloted_ = true;   // Whether it was the input.
  bool urgent_ = false;   // Whether it set the scene's bound on jerk aside.

  // Of this tick.
  bool brakes_ = false;  // Whether only a plain stop counts as a backup.
  double interval_ = 0;  // Since the last answer, which is still the newest in the ring.
  Vector wanted_;        // The input, or as near to it as the bound on jerk lets an intervention hand back.
  Vector control_;
  struct Braking {
    bool certified = false;
    double least = 0;
    bool slow = false;
    double bar = model::kUnlimited;  // The least clearance with which an input passes that is not certified.
  };
  std::optional<Braking> braking_;  // From the answer on, once it is known.

  // The latest answers, which under delay are still to act, in a ring.
  Matrix answers_;
  Vector answer_times_;
  int newest_ = 0;
};

}  // namespace understudy::assist

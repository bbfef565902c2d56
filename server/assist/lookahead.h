// Rolls a plant forward from a tick: first under given controls, then under a backup in each SIMD lane.
#pragma once

#include <span>
#include <vector>

#include "assist/backup_kernels.h"
#include "assist/safeguard.h"
#include "assist/sweep.h"
#include "simulation/arbiter.h"

namespace understudy::assist {

// Backups are certified with this share of the control that trim leaves. The rest is kept for errors of the model.
inline constexpr double kCertifiedAuthority = 0.6;

// In margins: a clearance beyond this makes no difference to any decision.
inline constexpr double kAmpleMargins = 1.25;

// A push on top of the stop law, for a while. With no duration, it is a plain stop.
struct Backup {
  Vector push;
  double duration = 0;
};

// Nothing here allocates after construction.
class Lookahead {
 public:
  // Where a roll-out has got to: the same in every lane, unless the lanes held different controls.
  using Mark = symbolic::LaneArray;

  explicit Lookahead(const Safeguard& guard);

  int lanes() const { return guard_.program().lanes(); }
  Mark NewMark() const;

  void Copy(const Mark& from, const Mark& to) const;
  void Reset() { sweep_.Reset(); }

  // Begins at the tick's state, and returns its clearance from the scan. The obstacles are copied, but not the scan.
  double See(const simulation::Tick& tick, Mark& mark);
  // How fast backups may change each control from now on. The vector must last.
  void LimitRates(const Vector& rates) { rates_ = &rates; }
  // Moves the mark on under a constant control, or under one for each of the first few lanes.
  void Hold(std::span<const double> controls, double duration, Mark& mark);
  size_t CellAt(const Mark& mark);

  // Sets up backups from the mark, which Step then runs. Lanes that are not given one are abandoned.
  void Begin(const Mark& mark, std::span<const Backup* const> backups, double authority = kCertifiedAuthority);
  // Only lanes in which the slot `wanted` is set need be right afterwards.
  void Step(int wanted = Run::kMoving);
  // A step that checks no obstacle, for the path alone.
  void Glide();
  // Ends a lane's run as a failure.
  void Abandon(int lane);
  int64_t steps() const { return steps_; }  // Ever taken.
  bool Any(int slot) const { return run_.Any(slot); }
  double Result(int slot, int lane) const { return run_.at(slot, lane); }

  // The first lane's control now, before any slewing.
  void Control(std::span<double> control);

 private:
  const symbolic::Kernel& kernel(BackupKernel which) const {
    return guard_.program().kernel(static_cast<size_t>(which));
  }
  symbolic::LaneArray ArrayFor(BackupKernel which, int buffer, size_t rows = 1) const;
  void FindLaws();
  void Move(const symbolic::LaneArray& run);
  void Judge(const symbolic::LaneArray& run);
  void CheckScan(const symbolic::LaneArray& run, int lane);

  const Safeguard& guard_;
  size_t axes_;
  int last_control_;  // Its first slot in a run, or 0 if the scene does not slew.
  int kernel_slots_;  // Of a run.
  Sweep sweep_;
  bool scanned_ = false;
  double allowance_ = 0;
  const Vector* rates_;
  symbolic::LaneArray constants_;
  symbolic::LaneArray settings_;
  symbolic::LaneArray law_;
  symbolic::LaneArray manoeuvres_;
  symbolic::LaneArray run_;
  symbolic::LaneArray obstacles_;
  symbolic::LaneArray control_;
  size_t obstacle_count_ = 0;
  int64_t steps_ = 0;
  std::vector<size_t> cells_;  // Whose law each lane holds.
  std::vector<double> turns_;
};

}  // namespace understudy::assist

// Rolls a plant forward from a tick: first under given controls, then under a backup in each SIMD lane.
#pragma once

#include <span>
#include <vector>

#include "assist/backup_kernels.h"
#include "assist/safeguard.h"
#include "simulation/arbiter.h"

namespace understudy::assist {

// Backups are certified with this share of the control that trim leaves. The rest is kept for errors of the model.
inline constexpr double kCertifiedAuthority = 0.6;

// A push on top of the stop law, for a while. With no duration, it is a plain stop.
struct Backup {
  Vector push;
  double duration = 0;
};

// Nothing here allocates after construction.
class Lookahead {
 public:
  // Where a roll-out has got to, the same in every lane.
  using Mark = symbolic::LaneArray;

  explicit Lookahead(const Safeguard& guard);

  int lanes() const { return guard_.program().lanes(); }
  Mark NewMark() const;

  // Begins at the tick's state. The obstacles are copied.
  void See(const simulation::Tick& tick, Mark& mark);
  // Moves the mark on under a constant control.
  void Hold(std::span<const double> control, double duration, Mark& mark);
  size_t CellAt(const Mark& mark);

  // Sets up backups from the mark, which Step then runs. Lanes that are not given one repeat the first lane's.
  void Begin(const Mark& mark, std::span<const Backup* const> backups, double authority = kCertifiedAuthority);
  void Step();
  int64_t steps() const { return steps_; }  // Ever taken.
  bool Any(int slot) const { return run_.Any(slot); }
  double Result(int slot, int lane) const { return run_.at(slot, lane); }

  // The first lane's control now.
  void Control(std::span<double> control);

 private:
  const symbolic::Kernel& kernel(BackupKernel which) const {
    return guard_.program().kernel(static_cast<size_t>(which));
  }
  symbolic::LaneArray ArrayFor(BackupKernel which, int buffer, size_t rows = 1) const;
  void FindLaws();
  void Advance(const symbolic::LaneArray& run);

  const Safeguard& guard_;
  size_t axes_;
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

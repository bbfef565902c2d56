// The compiled roll-out of backup manoeuvres, one in each SIMD lane, and the layout of its buffers.
//
// A backup adds a constant push to the cell's stop law for a while, and then only stops:
//
//   u = trim + clamp(stop * (motion - its trim) + push,  authority * (limits - trim)).
//
// In a scene that slews, the control only moves towards that at a bounded rate.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <vector>

#include "simulation/regulator.h"
#include "simulation/world.h"

namespace understudy::assist {

// Whether a control has a max_rate, or the jerk of an intervention is bounded.
bool Slews(const model::Scene& scene);

// Slots of `settings`, the same in every lane. A tolerance for each state of the motion follows, and then a rate for
// each control.
struct Setting {
  enum : uint8_t { kNow, kStep, kAuthority, kMargin, kAllowance, kRamp, kStrainTime, kTolerances };
};

// Slots of `manoeuvre`. With `kHeld`, the push is the whole control. The push follows.
struct Manoeuvre {
  enum : uint8_t { kHeld, kUntil, kPush };
};

// Slots of `run`, which each step updates. The state follows; the control that the step asked for; the one that it
// reached, if the scene slews; and the body's centres now and a step ago.
struct Run {
  enum : uint8_t {
    kTime,       // Since the tick.
    kOpen,       // Neither at rest nor failed.
    kCertified,  // At rest, with every margin kept.
    kMoving,     // Not yet at rest, failed or not.
    kSlack,      // The least so far of the clearance beyond the margin then required.
    kLeast,      // The least clearance so far, or room once at rest, less the allowance.
    kShortfall,  // The integral of the squared negative slack, discounted in time.
    kClearance,  // Over the last step.
    kRoom,       // The clearance if it stayed here for ever.
    kStrained,   // For how long every control of the backup has been at the end of its authority.
    kStill,
    kState,
  };
};

// Slots of `obstacle`: its radius, then its place at the tick and its velocity.
inline constexpr int kObstacleSlots = 7;

// With their buffers. A step is kMove, kPass for each obstacle, then kJudge.
enum class BackupKernel : uint8_t {
  kPlace,    // settings, run
  kMove,     // settings, law, manoeuvre, run
  kPass,     // settings, obstacle, run
  kJudge,    // settings, run
  kControl,  // settings, law, manoeuvre, run, control
};

// What `law` holds for a cell. It begins with the cell's place on each axis, which the caller unwraps.
std::vector<double> LawOf(const simulation::RestFamily& family, const simulation::Trim& trim,
                          const simulation::Regulator& regulator);

absl::StatusOr<std::shared_ptr<const symbolic::Program>> CompileBackups(const simulation::World& world,
                                                                        symbolic::Compiler& compiler);

}  // namespace understudy::assist

// The compiled steps of iLQG, and the layout of the buffers between them.
//
// For each time step there is a row of each of these:
//   node     x, u, and the costly values (sines, roots) that the roll-out met and the backward pass needs again
//   stage    the step's number, then a multiplier for each constraint and kink
//   policy   the feedforward step, the gains, and the entries of the next V that price the noise
// The rest have one row, which each step overwrites.
#pragma once

#include <absl/status/statusor.h>

#include <memory>

#include "model/task.h"
#include "symbolic/compiler.h"

namespace understudy::planning {

// Slots of `settings`, which the solver sets for each lane before a pass.
struct Setting {
  enum : uint8_t {
    kStepSize,        // The share of the feedforward step to take.
    kOpenLoop,        // Ignore the policy.
    kRegularisation,  // A cost for each step at which a control moves by its whole range.
    kNegligible,      // A cost too small to matter.
    kSecondOrder,     // The share of the Hessian that is exact rather than Gauss-Newton.
    kNoise,           // 1, or 0 to ignore the noise.
    kKeep,            // For kCommit: leave the node as it is; if not, take the candidate in lane kSource.
    kSource,
    kUpdate,     // For kMultipliers: whether to update this lane's.
    kPenalties,  // And on: one for each constraint.
  };
};

// Slots of `sums`, which a roll-out adds to.
struct Sum {
  enum : uint8_t {
    kSurcharge,  // What noise and constraints add to the cost.
    kEndSize,    // The sum of the final states' magnitudes; not finite if any state ever was not.
    kMovement,   // The squared changes of the controls, each as a share of its range.
    kTerms,      // And on: each cost term before weighting, then the largest residuals, then magnitudes, of the
                 // constraints.
  };
};

// Slots of `totals`, which a backward pass adds to. BackwardResult says what they mean.
struct Total {
  enum : uint8_t { kSound, kSlope, kCurvature, kSurcharge, kMovement, kCount };
};

// The first slot of `face`.
inline constexpr int kPendingSlot = 0;

// With their buffers.
enum class Step : uint8_t {
  kRollOut,         // settings, stage, node, policy, candidate node, next candidate node, sums
  kRollOutEnd,      // settings, stage, candidate node, sums
  kCommit,          // settings, node, candidate node
  kTerminal,        // settings, stage, node, value, totals
  kLinearise,       // settings, stage, node, local model
  kSpread,          // a lane's number, local models of different steps, that lane's in every lane; may have no slots
  kExpand,          // settings, local model, value, expansion, working set, policy, totals
  kCurvature,       // settings, stage, node, value, expansion
  kSolveFace,       // settings, expansion, working set, face, totals
  kMove,            // settings, expansion, working set, face
  kBackUp,          // settings, expansion, face, value, policy, totals
  kFollow,          // expansion, policy, value; only for a noisy plant
  kMultipliers,     // settings, stage, node
  kMultipliersEnd,  // settings, stage, node
  kCount,
};

absl::StatusOr<std::shared_ptr<const symbolic::Program>> CompileIlqg(const model::Task& task,
                                                                     symbolic::Compiler& compiler);

}  // namespace understudy::planning

// The ways of sharing control between a pilot and the autonomy.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <memory>
#include <optional>

#include "assist/safeguard.h"
#include "simulation/arbiter.h"
#include "simulation/world.h"
#include "symbolic/compiler.h"

namespace understudy::assist {

enum class Method : uint8_t {
  kFilter,  // The predictive safety filter. Its arbiter is a Filter.
  kNone,    // The input passes unchecked. Without one, the control is the one that holds the world's rest.
  kMda,     // The safety-aware Maxwell's demon algorithm.
};

enum class AutonomyKind : uint8_t { kSac, kIlqg };

// Only `mda` has any.
struct MethodOptions {
  AutonomyKind autonomy = AutonomyKind::kSac;
  // The clearance below which the autonomy takes over, in the unit of the margin. Derived from the scene if unset.
  std::optional<double> epsilon;
};

// Refuses options out of range as INVALID_ARGUMENT.
absl::Status CheckOptions(const MethodOptions& options);

// The arbiter of Method::kNone.
std::unique_ptr<simulation::Arbiter> MakeUnassisted(std::shared_ptr<const simulation::World> world);

// `safeguard` may be null unless the method is the filter. The arbiter keeps both alive. Only `mda` compiles anything.
absl::StatusOr<std::unique_ptr<simulation::Arbiter>> MakeArbiter(Method method, const MethodOptions& options,
                                                                 std::shared_ptr<const simulation::World> world,
                                                                 std::shared_ptr<const Safeguard> safeguard,
                                                                 symbolic::Compiler& compiler);

}  // namespace understudy::assist

// All that the safety filter needs for one scene. Immutable, so any number of threads may share one.
#pragma once

#include <absl/status/statusor.h>

#include <memory>

#include "simulation/world.h"
#include "symbolic/compiler.h"

namespace understudy::assist {

class Safeguard {
 public:
  // `time_scale` is the Registration's. Takes milliseconds once the kernels are cached.
  static absl::StatusOr<std::shared_ptr<const Safeguard>> Create(std::shared_ptr<const simulation::World> world,
                                                                 double time_scale, symbolic::Compiler& compiler);
  ~Safeguard();

  const simulation::World& world() const;
};

}  // namespace understudy::assist

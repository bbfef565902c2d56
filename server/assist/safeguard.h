// All that the safety filter needs for one scene. Immutable, so any number of threads may share one.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <vector>

#include "simulation/regulator.h"
#include "simulation/world.h"
#include "symbolic/compiler.h"

namespace understudy::assist {

class Safeguard {
 public:
  // What the filter knows of one cell of the rest family.
  struct Cell {
    simulation::Regulator regulator;
    std::vector<double> law;
    // One row for each direction of escape: along each coordinate of the pose and each pair of them, either way. The
    // largest entry of each is a half range, or less if the scene bounds the speed.
    Matrix pushes;
  };

  // `time_scale` is the Registration's. Takes milliseconds once the kernels are cached. Refuses one at which the plant
  // would not come to a stop.
  static absl::StatusOr<std::shared_ptr<const Safeguard>> Create(std::shared_ptr<const simulation::World> world,
                                                                 double time_scale, symbolic::Compiler& compiler);

  const simulation::World& world() const { return *world_; }
  const symbolic::Program& program() const { return *program_; }

  double time_scale = 0;
  double step = 0;  // Of a roll-out.
  int most_steps = 0;
  double hold = 0;    // How long an input is assumed to last before a backup could take over.
  double margin = 0;  // The scene's, or more if the plant's noise calls for it.
  Vector tolerances;  // Within which each state of the motion counts as at rest.
  // How fast each control can change, and how fast an intervention may change it unless a collision is near.
  Vector most_rates;
  Vector gentle_rates;
  std::vector<Cell> cells;

 private:
  std::shared_ptr<const simulation::World> world_;
  std::shared_ptr<const symbolic::Program> program_;
};

}  // namespace understudy::assist

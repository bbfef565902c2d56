// What a policy sees: the state, and the nearest obstacles as they lie from the body.
//
// Each state is one input, but an angle is its sine and its cosine. Then, for each obstacle from the nearest, with d
// its centre less that of the body's first part, and w = 1 / (1 + |d|^2 / reach^2): w, w d, w velocity and w radius.
// All these fade to zero with distance, so zeros stand for an obstacle that is not there.
#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "simulation/arbiter.h"
#include "simulation/world.h"

namespace understudy::cloning {

struct Senses {
  std::vector<int> angles;  // Indices of states.
  int obstacles = 0;
  int dimensions = 0;
  double reach = 1;
};

// Such as "x", "heading.sin" and "nearest.0.vx".
std::vector<std::string> InputNames(const Senses& senses, const model::Plant& plant);

// Never allocates after it is made. For one thread at a time. The world must outlive it.
class Eye {
 public:
  Eye(Senses senses, const simulation::World& world);

  size_t size() const { return inputs_.size(); }
  // Valid until the next call.
  std::span<const double> Look(const simulation::Tick& tick);

 private:
  Senses senses_;
  simulation::Gauge gauge_;
  std::vector<std::pair<double, int>> gaps_;  // With each obstacle's index.
  std::vector<double> inputs_;
};

}  // namespace understudy::cloning

#pragma once

#include <span>
#include <vector>

#include "model/plant.h"
#include "symbolic/tape.h"

namespace understudy::simulation {

// Evaluates expressions of a plant without compiling them. It allocates, so it is for records, not for a robot's tick.
class Probe {
 public:
  Probe(const model::Plant& plant, const symbolic::Exprs& expressions);

  // A `state` or `control` of the wrong size, as when it is empty, counts as NaN.
  std::vector<double> operator()(double time, std::span<const double> state, std::span<const double> control) const;

 private:
  size_t states_;
  size_t controls_;
  std::vector<double> blank_;  // The time, the states and the controls as NaN, and then the parameters.
  symbolic::Tape tape_;
};

}  // namespace understudy::simulation

// How a simulated pilot keeps a plant under control: a regulator for wherever it is, and a push on top.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "simulation/regulator.h"
#include "simulation/world.h"

namespace understudy::simulation {

class Steering {
 public:
  explicit Steering(const World& world);

  // Call first, on each tick.
  void Locate(std::span<const double> state);
  const Regulator& regulator() const { return *regulators_[cell_]; }
  const Vector& state() const { return state_; }

  // The control that stops the motion, plus `push`, within the limits.
  std::span<const double> Control(const Vector& push);
  std::span<const double> Clipped(const Vector& control);

 private:
  const World& world_;
  std::vector<std::optional<Regulator>> regulators_;  // For each cell, made when first needed.
  size_t cell_ = 0;
  std::vector<double> turns_;
  Vector state_;
  Vector from_trim_;
  Vector control_;
};

}  // namespace understudy::simulation

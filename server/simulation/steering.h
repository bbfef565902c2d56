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
  Steering(const World& world, double time_scale);

  // Call before the others, whenever the state has changed. Its entries lie `stride` apart.
  void Locate(const double* state, int stride = 1);
  const Regulator& regulator() const { return laws_[cell_]->regulator; }
  const Vector& state() const { return state_; }

  // The control that stops the motion, plus `push`, within the limits.
  std::span<const double> Control(const double* push);
  std::span<const double> Clipped(const Vector& control);

 private:
  // In its cell, the control that stops the motion is offset + gain * state.
  struct Law {
    Regulator regulator;
    Matrix gain;
    Vector offset;
  };

  Law MakeLaw(const Trim& trim) const;
  std::span<const double> Clip();

  const World& world_;
  double time_scale_;
  std::vector<std::optional<Law>> laws_;  // For each cell, made when first needed.
  size_t cell_ = 0;
  std::vector<double> turns_;
  Vector state_;
  std::vector<double> control_;
};

}  // namespace understudy::simulation

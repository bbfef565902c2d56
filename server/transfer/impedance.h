// Equilibrium position and stiffness, from any plant's equations.
//
// With f(q, u) the joints' torques, or else their accelerations, at zero velocity, the equilibrium is the root of f and
// the stiffness is -df/dq at the current position.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/matrix.h"
#include "model/task.h"
#include "symbolic/tape.h"

namespace understudy::transfer {

// What two plants have in common.
struct Joints {
  // The states, named alike in both, whose rate is another state.
  std::vector<std::string> positions;
  // The outputs, named alike in both and one for each position, that are called torque, tau or force; or none.
  std::vector<std::string> torques;
};
Joints SharedJoints(const model::Plant& a, const model::Plant& b);

struct Features {
  Vector equilibrium;  // NaN if there is none.
  Matrix stiffness;
};

class Impedance {
 public:
  Impedance(const model::Task& task, const Joints& joints);

  // States that are neither joints nor their velocities, such as a muscle's activation, stay as they are.
  Features At(std::span<const double> state, std::span<const double> control, double time) const;

  // The commands within limits that give `wanted`, or come nearest, equilibrium first. The stiffness is that at
  // `positions`, and its error counts as a share of `stiffness_scale`. The other states are taken to have settled.
  // Nothing if no equilibrium is found around `guess`.
  std::optional<Vector> Match(const Features& wanted, const Vector& positions, double time, double stiffness_scale,
                              const Vector& guess) const;

  const std::vector<int>& positions() const { return positions_; }  // Among the states.

 private:
  // Some functions of the inputs, then minus their derivatives by the `unknowns` among those inputs.
  struct Balance {
    // Moves the unknowns to a root, preferring a stable one. Returns whether there is one.
    bool Settle(std::vector<double>& inputs) const;

    symbolic::Tape tape;
    std::vector<int> unknowns;
    Vector scales;
  };

  // The state, the control, the time and the parameters.
  std::vector<double> Inputs(std::span<const double> state, std::span<const double> control, double time) const;
  Features FeaturesOf(std::vector<double> inputs, const Vector& first_guess) const;

  std::vector<int> positions_;
  std::vector<double> initial_;
  std::vector<double> parameters_;
  Vector lower_, upper_, ranges_;  // Of the controls.
  std::optional<Balance> joints_;
  std::optional<Balance> others_;
};

}  // namespace understudy::transfer

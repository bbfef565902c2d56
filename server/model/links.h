// A plant file's `links`: a tree of rigid bodies, whose dynamics the file need not write out.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/rigid_body.h"
#include "model/scope.h"

namespace understudy::model {

// Why no body can have this mass and inertia (xx, xy, xz, yy, yz, zz); empty if one can.
std::string InertiaFault(double mass, const std::array<double, 6>& inertia);

// Read in two steps around the file's own outputs, which may use the links' places and give the joints' forces.
class Links {
 public:
  // Adds the outputs LINK_x, LINK_y, LINK_z, LINK_vx, LINK_vy, LINK_vz and JOINT_gravity, and for a mimic JOINT and
  // JOINT_rate.
  Links(const Yaml& root, const Plant& plant, Scope& scope);

  // Adds the outputs JOINT_acceleration, and returns all that the links have added.
  std::vector<Formula> ReadForces();
  const InverseDynamics& inverse_dynamics() const { return inverse_; }

  // The time derivative of a state that is a joint's position or rate.
  std::optional<Formula> RateOf(const std::string& state) const;

 private:
  Link ReadLink(const Yaml& item);
  Joint ReadJoint(const Yaml& item);
  symbolic::Exprs ReadFixed(const Yaml& list, size_t count);
  symbolic::Expr StateNamed(const Yaml& where, const std::string& name) const;
  double AtStart(symbolic::Expr value) const;
  void AddOutput(const Yaml& where, const std::string& name, symbolic::Expr value);

  const Plant& plant_;
  Scope& scope_;
  std::vector<Yaml> items_;
  std::vector<std::string> names_;
  std::vector<std::string> joints_;  // For each link; empty for a fixed one.
  std::optional<RigidTree> tree_;
  std::vector<Formula> outputs_;
  std::vector<Formula> rates_;
  InverseDynamics inverse_;
};

}  // namespace understudy::model

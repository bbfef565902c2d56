// What a URDF says about a robot's dynamics.
#pragma once

#include <absl/status/statusor.h>

#include <Eigen/Core>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "model/plant.h"

namespace understudy::urdf {

struct Pose {
  Eigen::Vector3d xyz = Eigen::Vector3d::Zero();
  Eigen::Vector3d rpy = Eigen::Vector3d::Zero();
};

// One that moves.
struct Joint {
  std::string name;
  bool slides = false;
  bool endless = false;  // It turns without limit.
  Eigen::Vector3d axis = Eigen::Vector3d::UnitX();
  double lower = -model::kUnlimited;
  double upper = model::kUnlimited;
  double effort = model::kUnlimited;
  double velocity = model::kUnlimited;
  double damping = 0;
  double friction = 0;
  std::string leader;  // Of a mimic; never a mimic itself.
  double multiplier = 1;
  double offset = 0;
};

struct Link {
  std::string name;
  std::string parent;  // Empty for the root.
  Pose origin;
  std::optional<Joint> joint;
  double mass = 0;
  Eigen::Vector3d centre = Eigen::Vector3d::Zero();
  std::array<double, 6> inertia{};  // In the link's axes: xx, xy, xz, yy, yz, zz.
};

// The names of links and joints are made fit for equations.
struct Robot {
  std::string name;
  std::vector<Link> links;         // Depth first from the root, in the file's order.
  std::vector<std::string> notes;  // What was ignored or changed, as sentences.
};

bool IsUrdf(const Source& source);

absl::StatusOr<Robot> ReadRobot(const Source& source);

// `name` with an underscore for each character that a name in an equation cannot hold.
std::string AsName(std::string name);

}  // namespace understudy::urdf

// The dynamics of a fixed-base tree of rigid bodies, as expressions, by Featherstone's articulated-body algorithm.
#pragma once

#include <Eigen/Core>
#include <array>
#include <optional>
#include <span>
#include <vector>

#include "symbolic/matrix.h"

namespace understudy::model {

using Triple = std::array<symbolic::Expr, 3>;

struct Joint {
  bool slides = false;
  Eigen::Vector3d axis;  // Of unit length, in the link's frame.
  symbolic::Expr position;
  symbolic::Expr rate;
  // For a mimic: the link whose joint it follows, which is no mimic, and at what ratio.
  int leader = -1;
  double multiplier = 1;
};

struct Link {
  int parent = -1;  // An earlier link, or -1 for the world.
  // Its frame in its parent's, with the joint at zero.
  Triple origin;
  Eigen::Matrix3d rotation = Eigen::Matrix3d::Identity();
  std::optional<Joint> joint;
  symbolic::Expr mass;
  Triple centre;                          // Of mass.
  std::array<symbolic::Expr, 6> inertia;  // About the centre, in the link's axes: xx, xy, xz, yy, yz, zz.
};

// Roll, pitch and yaw about the fixed x, y and z axes, in that order.
Eigen::Matrix3d RotationOf(const Eigen::Vector3d& rpy);

// What is given for each link is zero for one without a joint.
class RigidTree {
 public:
  RigidTree(std::vector<Link> links, const Triple& gravity);

  // Of the origin of a link's frame, in the world.
  Triple Position(int link) const;
  Triple Velocity(int link) const;
  // The inertia that each joint feels while those beyond it are free. The accelerations divide by it.
  symbolic::Exprs Pivots() const;
  // The forces on the joints less those that the accelerations and gravity take, by recursive Newton-Euler. A mimic
  // follows its leader, which carries its share. Unless `moving`, as if at rest.
  symbolic::Exprs Imbalances(std::span<const symbolic::Expr> forces, std::span<const symbolic::Expr> accelerations,
                             bool moving) const;
  // Unless `moving`, as if at rest and weightless: the response to the forces alone.
  symbolic::Exprs Accelerations(std::span<const symbolic::Expr> forces, bool moving) const;

 private:
  // A link with a joint, and all that are fixed to it. Its frame's z axis is the joint's. Spatial vectors hold the
  // angular part and then the linear.
  struct Body {
    int link = 0;
    int parent = -1;
    int coordinate = 0;  // Of a spatial vector: the one that the joint moves.
    // Their product takes motion from the parent's frame to this one. Apart, each is sparse.
    std::vector<symbolic::ExprMatrix> stages;
    symbolic::ExprMatrix inertia{6, 6};
    symbolic::ExprMatrix articulated{6, 6};
    symbolic::ExprMatrix passed{6, 6};  // The articulated inertia as felt through the free joint.
    symbolic::Exprs velocity;
    symbolic::Exprs drift;                // The acceleration that velocities alone give it.
    symbolic::Exprs turning;              // The force that it takes to keep its velocity.
    symbolic::ExprMatrix attitude{3, 3};  // In the world, as is the next.
    symbolic::Exprs place;
  };
  // Where a link's frame is in its body's.
  struct Mount {
    int body = -1;
    Eigen::Matrix3d rotation = Eigen::Matrix3d::Identity();
    symbolic::Exprs origin = symbolic::Exprs(3);
  };

  Mount AddBody(int link, const Mount& at);
  void AddMass(const Link& link, const Mount& mount);
  void Articulate();
  // With every mimic free.
  symbolic::Exprs FreeAccelerations(std::span<const symbolic::Expr> forces, bool moving) const;

  std::vector<Link> links_;
  symbolic::Exprs lift_;  // The world's acceleration that stands for gravity.
  std::vector<Mount> mounts_;
  std::vector<Body> bodies_;
};

}  // namespace understudy::model

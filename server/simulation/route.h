// A way to the scene's goal that keeps clear of the limits and of obstacles that stand still. It is a line through the
// poses, found by weighted A* on a lattice one margin wide and then straightened, and it ignores the dynamics.
#pragma once

#include <vector>

#include "simulation/world.h"

namespace understudy::simulation {

// What a pilot thinks of a clearance of so many margins: the seconds of detour that each second spent there is worth.
// `caution`, from 1 down to 0, scales all but the part for being within one margin.
double Dislike(double margins, double caution);

class Route {
 public:
  explicit Route(const World& world);

  // If the search reaches its limit, the route ends at the pose that came nearest to the goal.
  void Find(const Tick& tick);

  // What is left to go from the state whose entries lie `stride` apart, and where the goal has this value. The
  // less `trust` there is in short cuts, from 1 down to 0, the more it counts to be beside the route.
  double Remaining(const double* state, int stride, double goal, double trust = 1) const;
  // Routes are measured in the unit of the margin. This is the length of one unit of each coordinate of the pose.
  const Vector& lengths() const { return lengths_; }

 private:
  struct Sight {
    double margins = 0;
    double goal = 0;
  };

  Sight Look(const Vector& point);
  std::vector<Vector> Search(const Vector& start);
  void Straighten(const std::vector<Vector>& points);

  const World& world_;
  Gauge gauge_;
  Vector lengths_;
  double time_ = 0;
  std::vector<double> state_;
  std::vector<Obstacle> standing_;
  double slope_ = 1;  // Of the goal at the start: the steepest, for each unit of length.
  Matrix corners_;    // One a row, in lengths.
  Vector left_;       // From each corner.
};

}  // namespace understudy::simulation

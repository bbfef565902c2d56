// How each way of moving fares under the learnt cost.
#pragma once

#include <limits>
#include <string>

#include "base/matrix.h"
#include "planning/plan.h"

namespace understudy::transfer {

// The first demonstration's movement in detail, one row a time. All but the states lack the last row.
struct Profile {
  double duration = 0;
  Matrix states;
  Matrix controls;
  // One column for each joint.
  Matrix equilibrium;
  Matrix stiffness;  // The matrix's diagonal.
  Matrix torque;     // Empty if the plants have none in common.
};

struct Approach {
  bool applies = true;
  std::string note;  // Why it does not apply, or how it was set up.
  // Means over the demonstrations, without noise. NaN if any diverges.
  double cost = std::numeric_limits<double>::quiet_NaN();
  Vector terms;                   // Before weighting.
  planning::Violation violation;  // The worst of all.
  Profile profile;
};

struct Comparison {
  Approach expert;
  Approach transferred;
  Approach feature_imitation;
  Approach direct_imitation;
};

}  // namespace understudy::transfer

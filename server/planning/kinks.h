// Finds the convex kinks of a cost, such as fuel abs(u) or a hinge max(0, r), at which Newton steps would stall.
#pragma once

#include <vector>

#include "symbolic/expr.h"

namespace understudy::planning {

// The term max(-force * value) over least <= force <= most. With a range from zero to infinity, it is the constraint
// value >= 0, so one augmented Lagrangian serves both.
struct Kink {
  symbolic::Expr value;
  symbolic::Expr least;
  symbolic::Expr most;
};

struct SplitCost {
  symbolic::Expr smooth;
  std::vector<Kink> kinks;  // Their terms and `smooth` add up to the cost.
};

// Looks through sums, and products with factors that do not use `variables`, for abs, min and max.
SplitCost SplitAtKinks(symbolic::Expr cost, const symbolic::Exprs& variables);

}  // namespace understudy::planning

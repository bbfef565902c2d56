// Gauss-Newton with a trust region, on some parameters and every segment's start. The starts are eliminated segment by
// segment, so a step costs time in proportion to the record.
#pragma once

#include <span>
#include <vector>

#include "identification/shooting.h"

namespace understudy::identification {

// A step changes asinh(value / unit): by a factor while the value is well above its unit, and through zero below that.
struct Unknown {
  int parameter = 0;
  double unit = 1;
  double min = -model::kUnlimited;
  double max = model::kUnlimited;
};

// The unit for a parameter of about this size.
inline double UnitFor(double size) { return std::abs(size) / 20; }

std::vector<int> ParametersOf(std::span<const Unknown> unknowns);

// Residuals below this share of their channel's spread are rounding errors.
inline constexpr double kExactShare = 1e-10;

struct Stopping {
  double tolerance = 0;  // The share of the cost that is not worth another step.
  int steps = 0;
};

struct Minimum {
  Residuals residuals;  // Without grams.
  bool converged = false;
};

// Improves the estimate's parameters and starts. Its noise and integration stay as they are.
Minimum Minimise(Shooter& shooter, const Observations& observations, std::span<const Unknown> unknowns,
                 const Stopping& stopping, Estimate& estimate);

}  // namespace understudy::identification

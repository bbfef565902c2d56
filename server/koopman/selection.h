// Least squares with as few terms as the data support, by stepwise regression on the normal equations.
#pragma once

#include <vector>

#include "base/matrix.h"

namespace understudy::koopman {

// With the terms as the columns of A and the target y.
struct Regression {
  const Matrix& gram;  // A'A.
  Vector moments;      // A'y.
  double total = 0;    // y'y.
  double rows = 0;
};

struct Selection {
  std::vector<int> terms;  // Rising.
  Vector coefficients;
};

// Minimises rows * log(sum of squared residuals) plus the prices of the chosen terms, locally: no term can be added,
// dropped or exchanged for another with gain.
Selection Select(const Regression& regression, const Vector& prices);

}  // namespace understudy::koopman

// The matrix decompositions that identification needs, apart from their users since they are slow to compile.
#pragma once

#include "base/matrix.h"

namespace understudy::identification {

struct Spectrum {
  Vector values;   // Ascending.
  Matrix vectors;  // One a column.
};
Spectrum Decompose(const Matrix& symmetric);

// The least `ridge` that hides rounding errors.
inline constexpr double kLeastRidge = 1e-14;

// Solves (A + ridge * diag(A)) X = B for a positive semidefinite A. Where A has a row of zeros, so has X.
Matrix SolveDamped(const Matrix& a, const Matrix& b, double ridge = kLeastRidge);

}  // namespace understudy::identification

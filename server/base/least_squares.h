// Small least-squares problems with bounds.
#pragma once

#include <functional>

#include "base/matrix.h"

namespace understudy {

// Minimises gradient'x + x'hessian x / 2 within the bounds, which must admit zero. The Hessian is positive definite.
Vector MinimiseQuadratic(const Matrix& hessian, const Vector& gradient, const Vector& lower, const Vector& upper);

// Minimises |residuals(x)|^2 within the bounds by Levenberg-Marquardt on finite differences. `scale` is a typical size
// for each variable. Along directions that change no residual, the result stays near `guess`.
Vector MinimiseResiduals(const std::function<Vector(const Vector&)>& residuals, Vector guess, const Vector& lower,
                         const Vector& upper, const Vector& scale);

// x with matrix x = right, for a positive definite matrix. Here so that one file compiles the factorisation.
Matrix SolvePositive(const Matrix& matrix, const Matrix& right);
// The lower triangular L with L L' = matrix.
Matrix Cholesky(const Matrix& matrix);

}  // namespace understudy

#include "base/least_squares.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <vector>

namespace understudy {

Matrix SolvePositive(const Matrix& matrix, const Matrix& right) { return matrix.llt().solve(right); }

Matrix Cholesky(const Matrix& matrix) { return matrix.llt().matrixL(); }

// A primal active-set method. A fixed variable's row and column are replaced by those of the identity.
Vector MinimiseQuadratic(const Matrix& hessian, const Vector& gradient, const Vector& lower, const Vector& upper) {
  const Eigen::Index size = gradient.size();
  Vector x = Vector::Zero(size);
  Vector free = Vector::Ones(size);
  for (Eigen::Index round = 0; round < 10 * (size + 1); ++round) {
    Matrix reduced = free.asDiagonal() * hessian * free.asDiagonal();
    reduced.diagonal().array() += 1 - free.array();
    const Vector step = SolvePositive(reduced, -free.cwiseProduct(gradient + hessian.lazyProduct(x)));
    double share = 1;
    Eigen::Index blocked = -1;
    for (Eigen::Index i = 0; i < size; ++i) {
      const double room = (step[i] < 0 ? lower[i] : upper[i]) - x[i];
      if (std::abs(room) < share * std::abs(step[i])) {
        share = room / step[i];
        blocked = i;
      }
    }
    x = (x + share * step).cwiseMax(lower).cwiseMin(upper);
    if (blocked >= 0) {
      x[blocked] = step[blocked] < 0 ? lower[blocked] : upper[blocked];
      free[blocked] = 0;
      continue;
    }
    const Vector slope = gradient + hessian.lazyProduct(x);
    double steepest = 0;
    for (Eigen::Index i = 0; i < size; ++i) {
      const bool can_move = slope[i] < 0 ? x[i] < upper[i] : x[i] > lower[i];
      if (free[i] == 0 && can_move && slope[i] * slope[i] > steepest * hessian(i, i)) {
        steepest = slope[i] * slope[i] / hessian(i, i);
        blocked = i;
      }
    }
    if (blocked < 0) break;
    free[blocked] = 1;
  }
  return x;
}

Vector MinimiseResiduals(const std::function<Vector(const Vector&)>& residuals, Vector guess, const Vector& lower,
                         const Vector& upper, const Vector& scale) {
  constexpr int kMostIterations = 30;
  constexpr double kDifference = 1e-7;
  constexpr double kSmallStep = 1e-5;
  constexpr double kLeastDamping = 1e-7;
  Vector x = guess.cwiseMax(lower).cwiseMin(upper);
  Vector r = residuals(x);
  Matrix slopes(x.size(), r.size());
  double damping = kLeastDamping;
  for (int iteration = 0; iteration < kMostIterations && x.size() > 0; ++iteration) {
    for (Eigen::Index i = 0; i < x.size(); ++i) {
      const double difference = x[i] + (kDifference * scale[i]) <= upper[i] ? kDifference : -kDifference;
      guess = x;
      guess[i] += difference * scale[i];
      slopes.row(i) = (residuals(guess) - r) / difference;
    }
    Matrix hessian = slopes.lazyProduct(slopes.transpose());
    if (!(hessian.trace() > 0) || !hessian.allFinite()) break;
    hessian.diagonal().array() += damping * hessian.trace();
    const Vector step = MinimiseQuadratic(hessian, slopes.lazyProduct(r), (lower - x).cwiseQuotient(scale),
                                          (upper - x).cwiseQuotient(scale));
    guess = (x + step.cwiseProduct(scale)).cwiseMax(lower).cwiseMin(upper);
    Vector next = residuals(guess);
    const bool better = next.squaredNorm() < r.squaredNorm();
    if (better) {
      x = guess;
      r = std::move(next);
    }
    if (step.cwiseAbs().maxCoeff() < kSmallStep) break;
    damping = better ? std::max(damping / 10, kLeastDamping) : std::max(30 * damping, 1e-3);
  }
  return x;
}

}  // namespace understudy

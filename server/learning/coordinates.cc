#include "learning/coordinates.h"

#include <algorithm>
#include <cmath>

namespace understudy::learning {
namespace {

// A term's offset is the weight with which it would pull this share as hard as the strongest term does.
constexpr double kOffsetPull = 0.01;
constexpr double kAlmostZero = 1e-6;  // Of the offset. A cost with no effort at all in it may have no minimum.
// The prior is uniform for up to this many terms, and no stronger in all for more.
constexpr double kTotalConcentration = 3;

}  // namespace

Coordinates::Coordinates(const Vector& weights, const Vector& balanced)
    : weights_(weights),
      offsets_(kOffsetPull * weights.cwiseQuotient(balanced).maxCoeff() * balanced),
      shifted_(weights_ + offsets_),
      concentration_(std::min(1.0, kTotalConcentration / static_cast<double>(weights.size()))) {}

Vector Coordinates::Slopes(Eigen::Index term) const {
  return shifted_.array() * (Vector::Unit(weights_.size(), term).array() - weights_[term]);
}

Vector Coordinates::Moved(const Vector& step) const {
  const Vector moved = (shifted_.cwiseProduct(step.array().exp().matrix()) - offsets_).cwiseMax(0);
  return moved / moved.sum();
}

Vector Coordinates::StepTo(const Vector& weights, Eigen::Index fixed) const {
  return (weights * weights_[fixed] / weights[fixed] + offsets_).cwiseQuotient(shifted_).array().log();
}

Vector Coordinates::LeastSteps() const {
  return ((1 + kAlmostZero) * offsets_).cwiseQuotient(shifted_).array().log().min(0);
}

double Coordinates::PriorMisfit(const Vector& step) const {
  const double growth = shifted_.dot(step.array().exp().matrix()) / shifted_.sum();
  return 2 * concentration_ * (std::log(growth) - step.array()).sum();
}

Vector Coordinates::PriorGradient() const { return concentration_ * (shifted_.array() / shifted_.mean() - 1); }

Matrix Coordinates::PriorHessian() const {
  const Vector shares = shifted_ / shifted_.sum();
  return concentration_ * static_cast<double>(shares.size()) *
         (Matrix(shares.asDiagonal()) - shares * shares.transpose());
}

}  // namespace understudy::learning

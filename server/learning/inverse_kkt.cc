#include "learning/inverse_kkt.h"

#include "base/least_squares.h"
#include "planning/equations.h"

namespace understudy::learning {
namespace {

constexpr double kNearLimit =
    0.04;  // Of the range. Smoothing clipped noise leaves a saturated command about this near.
constexpr double kLeastShare = 1e-5;

}  // namespace

InverseKkt::InverseKkt(const model::Task& task)
    : task_(task), products_(Matrix::Zero(std::ssize(task.costs), std::ssize(task.costs))) {}

void InverseKkt::Add(const Demonstration& demonstration, TermSlopes slopes) {
  const auto commands = demonstration.controls.reshaped<Eigen::RowMajor>();
  for (Eigen::Index i = 0; i < commands.size(); ++i) {
    const model::Signal& control = task_.plant.controls[i % demonstration.controls.cols()];
    const double range = planning::Range(control);
    const bool free = std::min(commands[i] - control.min, control.max - commands[i]) > kNearLimit * range;
    slopes.slopes.col(i) *= free && i >= slopes.free_from * demonstration.controls.cols() ? range : 0;
  }
  if (slopes.slopes.allFinite()) products_ += slopes.slopes.lazyProduct(slopes.slopes.transpose());
}

// A term that pulls on nothing counts as one that pulls hardest, so that it gets little weight.
Vector InverseKkt::Sizes() const {
  const Vector sizes = products_.diagonal().cwiseSqrt();
  const double largest = sizes.maxCoeff() > 0 ? sizes.maxCoeff() : 1;
  return (sizes.array() > 1e-14 * largest).select(sizes, largest);
}

Vector InverseKkt::BalancedWeights() const { return Sizes().cwiseInverse() / Sizes().cwiseInverse().sum(); }

// Minimising |slopes' s|^2 + (sum(s) - 1)^2 over s >= 0 gives a multiple of the minimum on the simplex.
Vector InverseKkt::Weights() const {
  const Vector scales = Sizes().cwiseInverse();
  Matrix hessian = scales.asDiagonal() * products_ * scales.asDiagonal();
  hessian.diagonal().setConstant(1 + 1e-13);
  const Vector ones = Vector::Ones(scales.size());
  const Vector shares = MinimiseQuadratic(hessian.array() + 1, -ones, 0 * ones, model::kUnlimited * ones);
  const Vector weights = shares.cwiseMax(kLeastShare * shares.maxCoeff()).cwiseProduct(scales);
  return weights / weights.sum();
}

}  // namespace understudy::learning

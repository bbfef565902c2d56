#include "learning/posterior.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

#include "base/least_squares.h"
#include "simulation/normal_stream.h"

namespace understudy::learning {
namespace {

constexpr int kDraws = 2000;
constexpr double kTail = 0.025;
constexpr double kNormalQuantile = 1.959964;
constexpr double kLargestLogChange = 30;

}  // namespace

Posterior::Posterior(const LocalModel& model, const Coordinates& coordinates)
    : coordinates_(coordinates), information_(model.hessian), gradients_(model.gradients) {
  information_.diagonal().array() += 1e-6 + 1e-12 * information_.diagonal().array();
  information_.diagonal().cwiseProduct(coordinates.Substance().cwiseAbs2()).maxCoeff(&fixed_);
  hessian_ = information_ + coordinates.PriorHessian();
  for (Matrix* matrix : {&information_, &hessian_}) {
    matrix->row(fixed_).setZero();
    matrix->col(fixed_) = Vector::Unit(matrix->rows(), fixed_);
  }
  gradients_.col(fixed_).setZero();
  gradient_ = gradients_.colwise().sum().transpose() + coordinates.PriorGradient();
  gradient_[fixed_] = 0;
}

Vector Posterior::Step(double radius) const {
  return MinimiseQuadratic(hessian_, gradient_, coordinates_.LeastSteps().cwiseMax(-radius),
                           Vector::Constant(gradient_.size(), radius));
}

double Posterior::Gain(const Vector& step) const { return -step.dot(2 * gradient_ + hessian_.lazyProduct(step)); }

double Posterior::LargestDeviation() const {
  Vector variances = SolvePositive(information_, Matrix::Identity(gradient_.size(), gradient_.size())).diagonal();
  variances[fixed_] = 0;
  return std::sqrt(variances.maxCoeff());
}

Matrix Posterior::Intervals(const Vector& powers, std::span<const Vector> others) const {
  std::vector<Vector> shifts;
  for (const Vector& weights : others) shifts.push_back(coordinates_.StepTo(weights, fixed_));
  Matrix root = SolvePositive(information_, Cholesky(information_));
  root.row(fixed_).setZero();
  Matrix intervals = Quantiles(root, powers, shifts);
  const auto count = static_cast<double>(gradients_.rows());
  if (count >= 3) {
    const Matrix scatter = gradients_.rowwise() - gradients_.colwise().mean();
    Matrix products = scatter.transpose().lazyProduct(scatter) * count / (count - 1);
    products.diagonal().array() += 1e-12 + 1e-10 * products.diagonal().array();
    const double widening = quantile(boost::math::students_t(count - 1), 1 - kTail) / kNormalQuantile;
    const Matrix robust = Quantiles(widening * SolvePositive(information_, Cholesky(products)), powers, shifts);
    intervals.row(0) = intervals.row(0).cwiseMin(robust.row(0));
    intervals.row(1) = intervals.row(1).cwiseMax(robust.row(1));
  }
  return intervals;
}

// `root` times standard normal numbers is an error of the coordinates, to first order.
Matrix Posterior::Quantiles(const Matrix& root, const Vector& powers, std::span<const Vector> shifts) const {
  const Eigen::Index terms = gradient_.size();
  Matrix causes(terms, terms + std::ssize(shifts));
  causes.leftCols(terms) = root;
  for (int i = 0; i < shifts.size(); ++i) causes.col(terms + i) = shifts[i];
  const Vector centre = -SolvePositive(information_, gradients_.colwise().sum().transpose());
  const auto weights_after = [&](const Vector& chance) {
    Vector error = centre + root.lazyProduct(chance.head(terms));
    for (int i = 0; i < terms; ++i) {
      if (powers[i] != 0) error[i] = std::log(std::max(0.0, 1 + (powers[i] * error[i]))) / powers[i];
    }
    error += causes.rightCols(shifts.size()).lazyProduct(chance.tail(shifts.size()));
    return coordinates_.Moved(error.cwiseMax(-kLargestLogChange).cwiseMin(kLargestLogChange));
  };

  simulation::NormalStream normal;
  Matrix draws(terms, kDraws);
  for (int draw = 0; draw < kDraws; ++draw)
    draws.col(draw) = weights_after(Vector::NullaryExpr(causes.cols(), std::ref(normal)));
  Matrix quantiles(2, terms);
  for (int i = 0; i < terms; ++i) {
    const std::span<double> values = RowOf(draws, i);
    std::ranges::sort(values);
    // Where several weights are unknown, one of them swamps the rest in almost every draw. So each weight also gets
    // the errors that suit it best and least.
    const Vector best = kNormalQuantile * causes.transpose().lazyProduct(coordinates_.Slopes(i)).normalized();
    quantiles(0, i) = std::min(values[std::lround(kTail * kDraws)], weights_after(-best)[i]);
    quantiles(1, i) = std::max(values[std::lround((1 - kTail) * kDraws)], weights_after(best)[i]);
  }
  return quantiles;
}

}  // namespace understudy::learning

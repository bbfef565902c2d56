#include "simulation/regulator.h"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "base/least_squares.h"
#include "base/spectrum.h"

namespace understudy::simulation {
namespace {

// Costs are discounted over this many time scales, so that a pose which cannot be steered from rest, such as a
// wheelchair's sideways, does not make them infinite.
constexpr double kDiscount = 50;
constexpr int kDoublings = 12;

Matrix Product(const Matrix& a, const Matrix& b) { return a.lazyProduct(b); }
Matrix Divide(const Matrix& matrix, const Matrix& right) { return matrix.partialPivLu().solve(right); }

// [A B] of the discrete system that holds each control, in half ranges, for `time`.
Matrix Hold(const RestFamily& family, const Trim& trim, double time) {
  const Eigen::Index n = trim.a.rows();
  Matrix joint = Matrix::Zero(n + trim.b.cols(), n + trim.b.cols());
  joint.topRows(n) << trim.a, trim.b * family.half_ranges.asDiagonal();
  return Transition(joint, time).topRows(n);
}

}  // namespace

// By scaling, a Taylor series and squaring.
Matrix Transition(const Matrix& a, double time) {
  const int squarings = std::clamp(std::ilogb(std::max(a.norm() * time, 1e-9)) + 3, 0, 60);
  const Matrix small = a * std::ldexp(time, -squarings);
  const Matrix identity = Matrix::Identity(a.rows(), a.cols());
  Matrix result = identity;
  for (int order = 6; order > 0; --order) result = identity + Product(small, result) / order;
  for (int i = 0; i < squarings; ++i) result = Product(result, result);
  return result;
}

std::pair<double, double> Spectrum(const Matrix& a) {
  if (a.size() == 0) return {0, -model::kUnlimited};
  const double radius = std::exp(LogRadius(a));
  const double time = 1 / std::max(radius, 1e-6);
  return {radius, LogRadius(Transition(a, time)) / time};
}

Vector Reach(const RestFamily& family, const Trim& trim, double time) {
  constexpr int kSamples = 6;
  const Eigen::Index n = trim.a.rows();
  const Matrix step = Hold(family, trim, time / kSamples);
  Matrix response = Matrix::Zero(n, trim.b.cols());
  Vector reach = Vector::Zero(n);
  for (int sample = 0; sample < kSamples; ++sample) {
    response = Product(step.leftCols(n), response) + step.rightCols(trim.b.cols());
    reach = reach.cwiseMax(response.cwiseAbs().rowwise().sum());
  }
  return reach;
}

// The Riccati equation is solved by the structure-preserving doubling algorithm.
Regulator::Regulator(const RestFamily& family, const Trim& trim, double time_scale, double tick) {
  const Eigen::Index n = trim.a.rows();
  const Eigen::Index m = trim.b.cols();
  const double period = std::max(tick, time_scale / 16);
  const Matrix step = Hold(family, trim, period) * std::exp(-period / (kDiscount * time_scale));
  const Vector reach = Reach(family, trim, time_scale);
  const Vector units = (reach.array() > 1e-7 * reach.maxCoeff()).select(reach, 0);
  const Vector sizes = (units.array() > 0).select(units, 1);
  const Matrix a = sizes.cwiseInverse().asDiagonal() * step.leftCols(n) * sizes.asDiagonal();
  const Matrix b = sizes.cwiseInverse().asDiagonal() * step.rightCols(m);
  Matrix power = a;
  Matrix spread = Product(b, b.transpose());
  Matrix value = units.cwiseQuotient(sizes).asDiagonal();
  for (int doubling = 0; doubling < kDoublings && power.norm() > 1e-4; ++doubling) {
    const Matrix inverse = Divide(Matrix::Identity(n, n) + Product(spread, value), Matrix::Identity(n, n));
    const Matrix closed = Product(inverse, power);
    spread += Product(Product(power, Product(inverse, spread)), power.transpose());
    value += Product(power.transpose(), Product(value, closed));
    power = Product(power, closed);
  }
  const Matrix priced = Product(b.transpose(), value);
  gain = -(family.half_ranges.asDiagonal() *
           SolvePositive(Matrix::Identity(m, m) + Product(priced, b), Product(priced, a)) *
           sizes.cwiseInverse().asDiagonal());
  if (!gain.allFinite()) gain.setZero();
  stop = gain;
  stop(Eigen::all, family.pose).setZero();

  const Matrix closed = trim.a + Product(trim.b, stop);
  drift = trim.b(family.pose, Eigen::all);
  if (!family.motion.empty()) {
    drift -= Product(closed(family.pose, family.motion),
                     Divide(closed(family.motion, family.motion), trim.b(family.motion, Eigen::all)));
  }
  if (!drift.allFinite()) drift.setZero();
}

}  // namespace understudy::simulation

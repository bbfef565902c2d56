#include "identification/covariance.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

#include "identification/dense.h"

namespace understudy::identification {
namespace {

constexpr size_t kStretches = 24;
// Leaving a group out wholly would divide by zero where it alone shows a parameter.
constexpr double kLeftOut = 0.95;

// Each block's gram over the parameters and the residuals, with its segment's start following the parameters.
std::vector<Matrix> Project(std::span<const Matrix> grams, int blocks, int states) {
  const Eigen::Index rest = grams[0].rows() - states;
  std::vector<Matrix> projected;
  for (size_t first = 0; first < grams.size(); first += blocks) {
    Matrix whole = grams[first];
    for (const Matrix& gram : grams.subspan(first + 1, blocks - 1)) whole += gram;
    Matrix follow(states + rest, rest);
    follow << -Elimination(whole, states, kLeastRidge).coupling, Matrix::Identity(rest, rest);
    for (const Matrix& gram : grams.subspan(first, blocks)) projected.emplace_back(follow.transpose() * gram * follow);
  }
  return projected;
}

// From how far one Newton step moves the parameters when each of `groups` runs of blocks is left out.
Matrix Jackknife(std::span<const Matrix> blocks, const Matrix& total, size_t groups) {
  const Eigen::Index p = total.rows() - 1;
  Matrix covariance = Matrix::Zero(p, p);
  for (size_t group = 0; group < groups; ++group) {
    Matrix own = Matrix::Zero(p + 1, p + 1);
    for (size_t b = group * blocks.size() / groups; b < (group + 1) * blocks.size() / groups; ++b) own += blocks[b];
    const Matrix shift = SolveDamped((total - kLeftOut * own).topLeftCorner(p, p), own.topRightCorner(p, 1));
    covariance += shift * shift.transpose();
  }
  const auto freedom = static_cast<double>(groups - 1);
  const double widening = boost::math::quantile(boost::math::students_t(freedom), 0.975) / 1.96;
  return covariance * (widening * widening * freedom / (freedom + 1));
}

// Stretches `root`, whose inverse is `whiten`, wherever `other` is the wider covariance.
void Cover(const Matrix& other, Matrix& root, Matrix& whiten) {
  const Spectrum ratios = Decompose(whiten * other * whiten.transpose());
  const Vector stretch = ratios.values.cwiseMax(1).cwiseSqrt();
  root = root * ratios.vectors * stretch.asDiagonal();
  whiten = stretch.cwiseInverse().asDiagonal() * ratios.vectors.transpose() * whiten;
}

}  // namespace

Matrix CovarianceRoot(Shooter& shooter, const Observations& observations, const Fit& fit,
                      std::span<const int> parameters) {
  const Eigen::Index p = std::ssize(parameters);
  if (p == 0) return {};
  const size_t segments = fit.estimate.segments.size();
  const int blocks = static_cast<int>((kStretches + segments - 1) / segments);
  const Residuals residuals = shooter.Linearise(observations, fit.estimate, parameters, blocks);
  const std::vector<Matrix> projected =
      Project(residuals.grams, blocks, static_cast<int>(fit.estimate.segments[0].start.size()));
  Matrix total = Matrix::Zero(p + 1, p + 1);
  for (const Matrix& block : projected) total += block;

  const Vector scale = total.diagonal().head(p).cwiseSqrt();
  const Spectrum information =
      Decompose(scale.cwiseInverse().asDiagonal() * total.topLeftCorner(p, p) * scale.cwiseInverse().asDiagonal());
  const Vector precision = information.values.cwiseMax(kLeastRidge).cwiseSqrt();
  Matrix root = scale.cwiseInverse().asDiagonal() * information.vectors * precision.cwiseInverse().asDiagonal();
  Matrix whiten = precision.asDiagonal() * information.vectors.transpose() * scale.asDiagonal();
  Cover(Jackknife(projected, total, std::min(projected.size(), 2 * kStretches)), root, whiten);
  if ((fit.Drifts() || !fit.HasWhiteResiduals()) && segments > 2) {
    Cover(Jackknife(projected, total, std::min(segments, kStretches / 2)), root, whiten);
  }
  return root;
}

}  // namespace understudy::identification

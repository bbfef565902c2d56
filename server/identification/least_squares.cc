#include "identification/least_squares.h"

#include <algorithm>
#include <cmath>

#include "identification/dense.h"
#include "identification/driven.h"

namespace understudy::identification {
namespace {

constexpr double kLargestRadius = 1;  // A factor of e.
constexpr double kSmallestRadius = 1e-9;
constexpr double kFlatShare = 1e-13;  // Of the greatest curvature. Below it, a direction holds only rounding errors.
constexpr double kFirstRidge = 1e-6;
constexpr double kStalledShare = 1e-3;  // At a kink no step may help. That is a minimum if so little was promised.

// The d of length at most `radius` that minimises d'Hd + 2g'd, and does not move where H is flat.
Vector TrustedStep(const Matrix& hessian, const Vector& gradient, double radius) {
  if (gradient.size() == 0) return {};
  const Spectrum spectrum = Decompose(hessian);
  const Eigen::ArrayXd slopes = spectrum.vectors.transpose() * gradient;
  const double flat = kFlatShare * spectrum.values.maxCoeff();
  const auto step = [&](double damping) -> Vector {
    return (spectrum.values.array() > std::max(flat, 0.0)).select(-slopes / (spectrum.values.array() + damping), 0);
  };
  double damping = 0;
  while (step(damping).norm() > radius) damping = std::max(1.5 * damping, flat);
  return spectrum.vectors * step(damping);
}

struct Proposal {
  Estimate estimate;
  double promised = 0;  // The decrease of the cost, by the linear model.
  double length = 0;
};

Proposal Propose(const Estimate& from, const Residuals& residuals, std::span<const Unknown> unknowns, double radius,
                 double ridge) {
  const int n = static_cast<int>(from.segments[0].start.size());
  const int p = static_cast<int>(unknowns.size());
  std::vector<Matrix> couplings;
  Matrix reduced = Matrix::Zero(p + 1, p + 1);
  for (const Matrix& gram : residuals.grams) {
    Elimination elimination(gram, n, ridge);
    reduced += elimination.reduced;
    couplings.push_back(std::move(elimination.coupling));
  }

  Vector scale(p);  // Zero for a parameter that presses against a bound.
  for (int i = 0; i < p; ++i) {
    const double value = from.parameters[unknowns[i].parameter];
    const bool blocked = reduced(i, p) > 0 ? value <= unknowns[i].min : value >= unknowns[i].max;
    scale[i] = blocked ? 0 : std::hypot(value, unknowns[i].unit);
  }
  Vector step;
  for (bool again = true; again;) {
    step = TrustedStep(scale.asDiagonal() * reduced.topLeftCorner(p, p) * scale.asDiagonal(),
                       scale.cwiseProduct(reduced.col(p).head(p)), radius);
    again = false;
    for (int i = 0; i < p; ++i) {
      const double value = from.parameters[unknowns[i].parameter];
      if (scale[i] == 0 || (step[i] < 0 ? value > unknowns[i].min : value < unknowns[i].max)) continue;
      scale[i] = 0;
      again = true;
    }
  }

  Proposal proposal{.estimate = from, .length = step.norm()};
  Vector change = Vector::Ones(p + 1);
  change.head(p) = scale.cwiseProduct(step);
  proposal.promised = residuals.cost - change.dot(reduced * change);
  for (int i = 0; i < p; ++i) {
    if (scale[i] == 0) continue;
    const Unknown& unknown = unknowns[i];
    double& value = proposal.estimate.parameters[unknown.parameter];
    const double free = unknown.unit * std::sinh(std::asinh(value / unknown.unit) + step[i]);
    const double bounded = std::clamp(free, unknown.min, unknown.max);
    if (bounded != free) change[i] = bounded - value;
    value = bounded;
  }
  for (size_t s = 0; s < couplings.size(); ++s) proposal.estimate.segments[s].start -= couplings[s].lazyProduct(change);
  return proposal;
}

}  // namespace

std::vector<int> ParametersOf(std::span<const Unknown> unknowns) {
  std::vector<int> parameters;
  for (const Unknown& unknown : unknowns) parameters.push_back(unknown.parameter);
  return parameters;
}

Minimum Minimise(Shooter& shooter, const Observations& observations, std::span<const Unknown> unknowns,
                 const Stopping& stopping, Estimate& estimate) {
  const std::vector<int> parameters = ParametersOf(unknowns);
  const double exact =
      observations.Counts().dot((kExactShare * observations.Spreads().cwiseQuotient(estimate.noise)).cwiseAbs2());
  const auto linearise = [&](const Estimate& at) {
    Residuals found = shooter.Linearise(observations, at, parameters);
    AddStartPrior(observations, at, found);
    return found;
  };
  Minimum minimum{linearise(estimate)};
  Residuals& residuals = minimum.residuals;
  double radius = kLargestRadius;
  double ridge = kFirstRidge;
  for (int step = 0; step < stopping.steps && std::isfinite(residuals.cost) && !shooter.cancelled(); ++step) {
    Proposal proposal = Propose(estimate, residuals, unknowns, radius, ridge);
    const double negligible = (stopping.tolerance * residuals.cost) + exact;
    if (proposal.promised <= negligible || radius < kSmallestRadius) {
      const double in_full = Propose(estimate, residuals, unknowns, kLargestRadius, kLeastRidge).promised;
      minimum.converged = in_full <= negligible + (kStalledShare * residuals.cost);
      if (minimum.converged || radius < kSmallestRadius) break;
    }
    Residuals tried = linearise(proposal.estimate);
    const double achieved = (residuals.cost - tried.cost) / proposal.promised;
    if (tried.cost < residuals.cost) {
      estimate = std::move(proposal.estimate);
      residuals = std::move(tried);
    }
    if (achieved > 0.5) {
      radius = std::min(kLargestRadius, std::max(radius, 3 * proposal.length));
      ridge = std::max(kLeastRidge, ridge / 30);
    } else if (!(achieved > 0.1)) {
      radius = std::clamp(proposal.length, radius / 10, radius) / 3;
      ridge = std::max(kFirstRidge, ridge * 10);
    }
  }
  residuals.grams = {};
  if (std::isfinite(residuals.cost)) residuals.cost = residuals.squares.sum();
  return minimum;
}

}  // namespace understudy::identification

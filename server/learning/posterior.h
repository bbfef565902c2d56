// The belief about the weights near an estimate: the likelihood's local model with the prior.
#pragma once

#include <span>

#include "learning/likelihood.h"

namespace understudy::learning {

class Posterior {
 public:
  Posterior(const LocalModel& model, const Coordinates& coordinates);

  // The best step, no coordinate of it larger than `radius`, and by how much it should lower the misfit.
  Vector Step(double radius) const;
  double Gain(const Vector& step) const;

  // The largest standard deviation of a coordinate, relative to that of the term which the data show best.
  double LargestDeviation() const;

  // 95% intervals, as rows of lows and highs, from the data alone: the prior knows nothing of the terms' units.
  //
  // They are the wider of the model's and of those from the scatter between demonstrations, which holds even if the
  // model of variability is wrong. Plans respond to each weight as to its `powers`-th power, where 0 is the logarithm.
  // Each of `others` is where the weights lie after a further independent error of one standard deviation.
  Matrix Intervals(const Vector& powers, std::span<const Vector> others) const;

 private:
  Matrix Quantiles(const Matrix& root, const Vector& powers, std::span<const Vector> shifts) const;

  Coordinates coordinates_;
  // Only ratios matter, so one term is held fixed: its rows and columns are those of the identity.
  Matrix information_;  // Without the prior.
  Matrix hessian_;
  Matrix gradients_;
  Vector gradient_;
  Eigen::Index fixed_ = 0;
};

}  // namespace understudy::learning

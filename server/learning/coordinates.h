// Coordinates for the weights near given ones: theta_i = log(weight_i + offset_i).
//
// Weights in different units differ by orders of magnitude, which calls for logarithms. But a plan does not notice a
// tiny weight doubling, and the true weight may be zero, so below its offset a weight moves by steps of equal size.
#pragma once

#include "base/matrix.h"

namespace understudy::learning {

class Coordinates {
 public:
  // With the `balanced` weights, every term pulls on the demonstrations equally hard.
  Coordinates(const Vector& weights, const Vector& balanced);

  const Vector& weights() const { return weights_; }
  // The share of each weight in its weight + offset.
  Vector Substance() const { return weights_.cwiseQuotient(shifted_); }

  // Of one weight by each coordinate.
  Vector Slopes(Eigen::Index term) const;

  // The weights a step away, none below zero, summing to 1.
  Vector Moved(const Vector& step) const;
  Vector StepTo(const Vector& weights, Eigen::Index fixed) const;  // One that leaves a term's coordinate as it is.
  Vector LeastSteps() const;                                       // At which each weight is almost zero.

  // A weak Dirichlet prior, which keeps a weight that the data barely show from running to 0 or 1: its share of the
  // misfit a step away, and half that share's gradient and Hessian here.
  double PriorMisfit(const Vector& step) const;
  Vector PriorGradient() const;
  Matrix PriorHessian() const;

 private:
  Vector weights_;
  Vector offsets_;
  Vector shifted_;
  double concentration_;
};

}  // namespace understudy::learning

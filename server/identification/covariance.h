// The covariance of fitted parameters, without trusting the residuals to be independent.
#pragma once

#include <span>

#include "identification/fit.h"

namespace understudy::identification {

// Returns L, with a row for each of `parameters`, such that L L' is their covariance. In each direction that is the
// largest of the textbook estimate, a jackknife over stretches of time and, unless the residuals are white and do not
// drift, one over whole segments. The jackknives are widened by Student's t, so that two standard errors still hold
// about 95%.
Matrix CovarianceRoot(Shooter& shooter, const Observations& observations, const Fit& fit,
                      std::span<const int> parameters);

}  // namespace understudy::identification

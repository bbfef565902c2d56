// How well fitted parameters predict trials that they were not fitted to.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "identification/fit.h"

namespace understudy::identification {

struct Split {
  Observations kept;
  Observations held_out;
};

// Holds out the last `share` of the trials, and at least one; or of the rows, if there is only one trial. Gives nothing
// if the share is zero, or either side would be too short to use.
std::optional<Split> HoldOut(const Observations& observations, double share);

struct Prediction {
  std::string trial;
  double horizon = 0;  // The longest that the simulation ran without a new start, in seconds.
  Vector errors;       // For each channel, the root mean square; NaN if it has no sample here.
  // For the first few trials only, thinned for plotting. One column a channel.
  Vector times;
  Matrix measured;
  Matrix simulated;
};

// Simulates each record from its start to its end under the recorded controls. The start alone is estimated, from the
// first few rows. An unstable plant, which no model can follow for long, is started again as often as in `fit`.
std::vector<Prediction> Predict(Shooter& shooter, const Observations& observations, const Fit& fit);

}  // namespace understudy::identification

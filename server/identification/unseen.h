// Directions in which parameters can move together without the recordings noticing. Each is named by its pivot: a
// parameter that, once known, fixes it.
#pragma once

#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "identification/fit.h"
#include "model/plant.h"

namespace understudy::identification {

// What is assumed of a value that the data cannot check: it is right within a factor of three, 95 times in 100.
inline constexpr double kGuessFactor = 3;
inline const double kGuessDeviation = std::log(kGuessFactor) / 1.96;  // Of its logarithm.

// A pivot one such deviation away, with the other parameters making up for it.
struct Shift {
  model::Doubt doubt;
  std::vector<std::string> changes;  // The states and outputs, none of them measured, that then differ.
};

class UnseenDirections {
 public:
  // `sizes` holds, for each of the plant's parameters, what a change of it is relative to.
  UnseenDirections(Shooter& shooter, const model::Plant& plant, const Observations& observations, const Fit& fit,
                   Vector sizes);

  // One pivot for each direction among `parameters` in which the data say less than a guess does. Where there is a
  // choice, it is the parameter that best fixes the unmeasured outputs.
  std::vector<int> Pivots(std::span<const int> parameters);

  Shift Follow(int pivot, std::span<const int> others);

  // Those of `parameters` on which some measured signal depends at all, with a finite derivative.
  std::vector<int> Felt(std::span<const int> parameters);

 private:
  // A sample of the rows, with a column for each of `unmeasured_`.
  Matrix Unmeasured(const Estimate& estimate);
  // For each unmeasured signal, how the directions change it: a Gram matrix, relative to the signal's own size.
  std::vector<Matrix> Effects(const Residuals& residuals, std::span<const int> parameters, const Matrix& directions);

  Shooter& shooter_;
  const model::Plant& plant_;
  const Observations& observations_;
  const Fit& fit_;
  Vector sizes_;
  int states_;
  std::vector<int> unmeasured_;  // Outputs before those that they are made of, then states.
  Matrix reference_;             // Unmeasured(fit_.estimate)
  Vector magnitudes_;            // Of its columns, about their means.
};

}  // namespace understudy::identification

// The rows of the Koopman generator that give the states' rates: dx/dt = sum_i c_i term_i(x, u) + noise.
#pragma once

#include <span>
#include <vector>

#include "koopman/basis.h"
#include "koopman/selection.h"

namespace understudy::koopman {

// Rows without a gap. Each holds the states and then the controls, which act until the next row.
struct Stretch {
  Vector times;
  Matrix points;
};

struct Generator {
  // Of one point.
  Vector Rates(const Basis& basis, std::span<const double> point) const;

  std::vector<Selection> rates;  // For each state.
  Matrix noise;                  // Lower triangular: a column for each Wiener process.
  int outliers = 0;              // Steps that were left out, such as impacts.
};

// A step's rate belongs to its middle. The mean of its ends is right under measurement noise, but under noise that
// moves the plant it biases the fit, as the later end holds that noise; a first fit's prediction does not.
enum class Middle : uint8_t { kMeasured, kPredicted };

// `first` is a fit with Middle::kMeasured, which also shows the outliers; null to make that one.
Generator FitGenerator(const Basis& basis, std::span<const Stretch> data, int states, const Generator* first,
                       Middle middle);

}  // namespace understudy::koopman

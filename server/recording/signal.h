// Operations on one sampled signal.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "recording/recording.h"

namespace understudy::recording {

// A trial's part of a recording's times or of a column's values.
template <class Values>
auto Rows(Values& values, const Trial& trial) {
  return std::span(values).subspan(trial.begin, trial.rows());
}

// The least and greatest value that is not missing; NaN when there is none.
std::pair<double, double> Range(std::span<const double> values);

// The steps of a clock in increasing order; of a long one, an evenly spread sample of them.
std::vector<double> SortedSteps(std::span<const double> times);

// The median step, or zero for a single instant.
double TypicalStep(std::span<const double> times);

// Hz, from the mean step of the first trial that has two rows, without its gaps; zero when none has.
double RateOf(const Recording& recording);

// Writes the signal's value at each of the increasing instants `at`: by a straight line between its neighbours, or
// the earlier one's when `hold` is set or the later one is missing. An instant that differs from a sample's only by
// rounding gets that sample exactly, and one outside `times` the nearest.
void Interpolate(std::span<const double> times, std::span<const double> values, bool hold, std::span<const double> at,
                 std::span<double> result);

// The derivative of the parabola through each sample and its two nearest neighbours, for any spacing.
// Needs two samples, for which it is their slope.
void Differentiate(std::span<const double> times, std::span<const double> values, std::span<double> result);

struct Butterworth {
  enum class Pass : uint8_t { kLow, kHigh };
  // How the signal is continued past its ends: turned about the end sample, which keeps a smooth movement's position
  // and slope there, or mirrored, which keeps the level of a noisy signal.
  enum class Ends : uint8_t { kOdd, kEven };

  Pass pass = Pass::kLow;
  int order = 2;
  double cutoff = 0;  // A share of the sampling rate, above 0 and below 0.5.
  Ends ends = Ends::kOdd;
};

// Filters evenly spaced samples forwards and then backwards, which shifts nothing in time and halves the amplitude at
// the cutoff. This is SciPy's sosfiltfilt with padlen = min(size - 1, ceil(3 * order / cutoff)).
void FilterZeroPhase(const Butterworth& filter, std::span<double> values);

}  // namespace understudy::recording

// Tests, effect sizes and intervals for paired samples. What the data cannot give, such as the spread of one value, is
// NaN.
#pragma once

#include <cmath>
#include <span>
#include <vector>

namespace understudy::study {

struct Estimate {
  int count = 0;
  double mean = NAN;
  double deviation = NAN;  // Of the sample, over count - 1.
  double low = NAN;        // Student's 95% interval for the mean.
  double high = NAN;
};
Estimate EstimateMean(std::span<const double> values);

// Wilcoxon's signed-rank test, two-sided. Zeros are dropped, as Wilcoxon did, and equal magnitudes share their mean
// rank.
struct SignedRank {
  static constexpr int kMostExact = 50;

  bool exact() const { return ranked <= kMostExact; }

  int ranked = 0;        // The differences that are not zero.
  double statistic = 0;  // The smaller of the sums of the positive and of the negative ranks.
  // If exact(), from all 2^ranked ways to sign these very ranks, so it is right with ties too. Otherwise `normal_p`.
  double p = 1;
  double normal_p = 1;       // By the normal approximation, corrected for ties but not for continuity.
  double rank_biserial = 0;  // The positive sum less the negative one, over their total: from -1 to 1.
};
SignedRank TestSignedRank(std::span<const double> differences);

// second - first, where differences that only rounding tells apart, such as 0.3 - 0.1 and 0.5 - 0.3, are made equal.
// Otherwise the last bits of two shares would decide their ranks.
std::vector<double> Differences(std::span<const double> first, std::span<const double> second);

// Holm's step-down adjustment of a family of p-values, in their own order.
std::vector<double> AdjustByHolm(std::span<const double> p);

}  // namespace understudy::study

#include "study/statistics.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <numbers>
#include <numeric>

namespace understudy::study {
namespace {

// The indices of `values`, by rising magnitude.
std::vector<size_t> ByMagnitude(std::span<const double> values) {
  std::vector<size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return std::abs(values[i]); });
  return order;
}

// The chance that a random half of the ranks sums to at most `sum`. All are doubled, which makes mean ranks whole.
double ChanceOfAtMost(const std::vector<size_t>& ranks, size_t sum) {
  std::vector<double> chances(sum + 1);
  chances[0] = 1;
  for (const size_t rank : ranks) {
    for (size_t total = sum + 1; total-- > 0;) {
      chances[total] = (chances[total] + (total >= rank ? chances[total - rank] : 0)) / 2;
    }
  }
  return std::reduce(chances.begin(), chances.end());
}

}  // namespace

Estimate EstimateMean(std::span<const double> values) {
  Estimate estimate{.count = static_cast<int>(values.size())};
  if (values.empty()) return estimate;
  // About the first value, so that equal values have exactly their own mean and no spread.
  double sum = 0;
  for (const double value : values) sum += value - values[0];
  estimate.mean = values[0] + (sum / estimate.count);
  if (std::abs(estimate.mean) < 1e-14 * std::abs(std::ranges::max(values, {}, [](double v) { return std::abs(v); }))) {
    estimate.mean = 0;  // Only rounding is left of values that cancel.
  }
  if (estimate.count == 1) return estimate;
  double squares = 0;
  for (const double value : values) squares += (value - estimate.mean) * (value - estimate.mean);
  estimate.deviation = std::sqrt(squares / (estimate.count - 1));
  const double half_width =
      quantile(boost::math::students_t(estimate.count - 1), 0.975) * estimate.deviation / std::sqrt(estimate.count);
  estimate.low = estimate.mean - half_width;
  estimate.high = estimate.mean + half_width;
  return estimate;
}

SignedRank TestSignedRank(std::span<const double> differences) {
  std::vector<size_t> order = ByMagnitude(differences);
  std::erase_if(order, [&](size_t i) { return differences[i] == 0; });
  SignedRank test{.ranked = static_cast<int>(order.size())};
  if (order.empty()) return test;

  std::vector<size_t> ranks;  // Doubled, as are the sums.
  size_t positive = 0;
  size_t negative = 0;
  double variance = 0;
  for (size_t begin = 0, end = 0; begin < order.size(); begin = end) {
    while (end < order.size() && std::abs(differences[order[end]]) == std::abs(differences[order[begin]])) ++end;
    const size_t rank = begin + 1 + end;
    for (size_t i = begin; i < end; ++i) {
      ranks.push_back(rank);
      (differences[order[i]] > 0 ? positive : negative) += rank;
      variance += static_cast<double>(rank * rank);
    }
  }
  const double excess = static_cast<double>(positive) - static_cast<double>(negative);
  test.statistic = static_cast<double>(std::min(positive, negative)) / 2;
  test.rank_biserial = excess / static_cast<double>(positive + negative);
  test.normal_p = std::erfc(std::abs(excess) / std::sqrt(variance) / std::numbers::sqrt2);
  test.p = test.exact() ? std::min(1.0, 2 * ChanceOfAtMost(ranks, std::min(positive, negative))) : test.normal_p;
  return test;
}

std::vector<double> Differences(std::span<const double> first, std::span<const double> second) {
  std::vector<double> differences;
  double rounding = 0;
  for (size_t i = 0; i < first.size(); ++i) {
    differences.push_back(second[i] - first[i]);
    rounding = std::max(rounding, 1e-12 * std::max(std::abs(first[i]), std::abs(second[i])));
  }
  double magnitude = 0;
  for (const size_t i : ByMagnitude(differences)) {
    if (std::abs(differences[i]) > magnitude + rounding) magnitude = std::abs(differences[i]);
    differences[i] = magnitude == 0 ? 0 : std::copysign(magnitude, differences[i]);
  }
  return differences;
}

std::vector<double> AdjustByHolm(std::span<const double> p) {
  std::vector<double> adjusted(p.size());
  auto remaining = static_cast<double>(p.size());
  double highest = 0;
  for (const size_t i : ByMagnitude(p)) {
    highest = std::max(highest, std::min(1.0, remaining-- * p[i]));
    adjusted[i] = highest;
  }
  return adjusted;
}

}  // namespace understudy::study

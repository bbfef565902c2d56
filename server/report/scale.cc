#include "report/scale.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace understudy::report {
namespace {

constexpr double kMostIntervals = 6.5;
constexpr double kLargestDrawn = 1e150;
// Narrower ranges are rounding errors around a constant, and are drawn flat.
constexpr double kLeastRelativeWidth = 1e-6;
constexpr double kLeastWidth = 1e-12;

double Coordinate(double value, bool logarithmic) {
  const double coordinate = logarithmic ? std::log10(value) : value;
  return std::abs(coordinate) <= kLargestDrawn ? coordinate : std::numeric_limits<double>::quiet_NaN();
}

int Decade(double value) { return static_cast<int>(std::floor(std::log10(value) + 1e-9)); }

double RoundStep(double least) {
  const double power = std::pow(10, Decade(least));
  for (const double multiple : {1, 2, 5}) {
    if (multiple * power >= least) return multiple * power;
  }
  return 10 * power;
}

std::string PowerOfTen(int exponent) {
  constexpr std::array kRaised = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string text = "10";
  for (const char c : std::to_string(exponent)) text += c == '-' ? "⁻" : kRaised[c - '0'];
  return text;
}

std::string TickLabel(double value, double step, double largest) {
  if (value == 0) return "0";
  const int exponent = largest >= 1e5 || largest < 1e-3 ? Decade(largest) : 0;
  return fmt::format("{}{:.{}f}{}", value < 0 ? "−" : "", std::abs(value) / std::pow(10, exponent),
                     std::max(0, exponent - Decade(step)), exponent == 0 ? "" : "×" + PowerOfTen(exponent));
}

}  // namespace

void Extent::Add(double value) {
  const double coordinate = Coordinate(value, logarithmic_);
  low_ = std::min(low_, coordinate);  // Both keep their first argument when the second is NaN.
  high_ = std::max(high_, coordinate);
}

Scale::Scale(const Axis& axis, const Extent& extent, double margin)
    : logarithmic_(axis.logarithmic), low_(extent.empty() ? 0 : extent.low_), high_(extent.empty() ? 1 : extent.high_) {
  if (!axis.categories.empty()) {
    low_ = -0.5;
    high_ = static_cast<double>(axis.categories.size()) - 0.5;
    for (int i = 0; i < axis.categories.size(); ++i) ticks_.push_back({Position(i), axis.categories[i]});
    return;
  }
  if (logarithmic_) {
    low_ = std::floor(low_);
    high_ = std::ceil(high_);
  }
  const double largest = std::max(std::abs(low_), std::abs(high_));
  const bool whole = logarithmic_ || axis.whole;
  double room = margin * (high_ - low_);
  if (high_ - low_ <= std::max(kLeastRelativeWidth * largest, kLeastWidth)) {
    room = whole || largest < kLeastWidth ? 1 : 0.1 * largest;
  }
  low_ -= room;
  high_ += room;

  const double step = std::max(RoundStep((high_ - low_) / kMostIntervals), whole ? 1.0 : 0.0);
  const auto last = static_cast<int64_t>(std::floor(high_ / step + 1e-9));
  for (auto multiple = static_cast<int64_t>(std::ceil(low_ / step - 1e-9)); multiple <= last; ++multiple) {
    const double value = static_cast<double>(multiple) * step;
    ticks_.push_back({(value - low_) / (high_ - low_),
                      logarithmic_ ? PowerOfTen(static_cast<int>(value))
                                   : TickLabel(value, step, std::max(std::abs(low_), std::abs(high_)))});
  }
}

double Scale::Position(double value) const { return (Coordinate(value, logarithmic_) - low_) / (high_ - low_); }

}  // namespace understudy::report

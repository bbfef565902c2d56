#include "learning/smoothing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace understudy::learning {
namespace {

constexpr double kLeastNoise = 2e-4;  // As a share of a signal's range.
// Differences of this order remove a smooth signal and leave its noise, whose median size they multiply by this.
constexpr int kOrder = 8;
constexpr double kMedianDifference = 76.5;

}  // namespace

Signal::Signal(Vector times, Vector values) : times_(std::move(times)), values_(std::move(values)) {}

Eigen::Index Signal::Nearest(double time) const {
  const Eigen::Index after = std::lower_bound(times_.begin(), times_.end() - 1, time) - times_.begin();
  return after > 0 && time - times_[after - 1] < times_[after] - time ? after - 1 : after;
}

double Signal::Distance(double time) const { return std::abs(times_[Nearest(time)] - time); }

double Signal::At(double time, double half_width) const {
  const Eigen::Index count = times_.size();
  const Eigen::Index nearest = Nearest(time);
  if (count < 3) return values_[nearest];
  const Eigen::Index middle = std::clamp<Eigen::Index>(nearest, 1, count - 2);
  const double reach = std::max(time - times_[middle - 1], times_[middle + 1] - time);
  if (half_width < reach && std::abs(times_[nearest] - time) < 1e-6 * reach) return values_[nearest];
  const double width = std::max(half_width, 1.01 * reach);
  // Weighted sums of the powers of the distance, and of the values times those.
  std::array<double, 5> s{};
  std::array<double, 3> y{};
  for (auto i = std::lower_bound(times_.begin(), times_.end(), time - width) - times_.begin();
       i < count && times_[i] < time + width; ++i) {
    const double distance = (times_[i] - time) / width;
    double weight = 1 - (distance * distance);
    for (size_t power = 0; power < s.size(); ++power, weight *= distance) {
      s[power] += weight;
      if (power < y.size()) y[power] += weight * values_[i];
    }
  }
  const std::array cofactors = {(s[2] * s[4]) - (s[3] * s[3]), (s[2] * s[3]) - (s[1] * s[4]),
                                (s[1] * s[3]) - (s[2] * s[2])};
  return (cofactors[0] * y[0] + cofactors[1] * y[1] + cofactors[2] * y[2]) /
         (cofactors[0] * s[0] + cofactors[1] * s[1] + cofactors[2] * s[2]);
}

double Signal::SmoothingWidth() const {
  const Eigen::Index count = values_.size() - kOrder;
  if (count < kOrder) return 0;
  Vector differences = values_;
  for (Eigen::Index size = values_.size() - 1; size >= count; --size) {
    differences = (differences.tail(size) - differences.head(size)).eval();
  }
  differences = differences.cwiseAbs();
  std::nth_element(differences.begin(), differences.begin() + (count / 2), differences.end());
  const double noise = differences[count / 2] / kMedianDifference / (values_.maxCoeff() - values_.minCoeff());
  if (!(noise > kLeastNoise)) return 0;
  // The bias of a local parabola grows with the fourth power of its width, which gives the ninth root.
  return 0.4 * (times_[times_.size() - 1] - times_[0]) * std::pow(noise * noise / static_cast<double>(count), 1.0 / 9);
}

}  // namespace understudy::learning

#include "recording/signal.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace understudy::recording {
namespace {

constexpr size_t kMostSampledSteps = 10'000;
constexpr double kSameInstant = 1e-6;  // Of a step.

// y = (b0 + b1/z + b2/z^2) / (1 + a1/z + a2/z^2) x, in transposed direct form II.
struct Section {
  double b0, b1, b2, a1, a2;
  double z1 = 0;
  double z2 = 0;

  double Step(double x) {
    const double y = b0 * x + z1;
    z1 = b1 * x - a1 * y + z2;
    z2 = b2 * x - a2 * y;
    return y;
  }

  // Takes the state that a constant input would have led to, and returns the output then.
  double Settle(double x) {
    const double y = x * (b0 + b1 + b2) / (1 + a1 + a2);
    z2 = b2 * x - a2 * y;
    z1 = y - b0 * x;
    return y;
  }
};

// The bilinear transform of the analogue prototype, prewarped at the cutoff: one section for each pair of poles.
std::vector<Section> Design(const Butterworth& filter) {
  const bool low = filter.pass == Butterworth::Pass::kLow;
  const double k = std::tan(std::numbers::pi * filter.cutoff);
  std::vector<Section> sections;
  for (int pair = 0; pair < filter.order / 2; ++pair) {
    const double damping = 2 * std::sin(std::numbers::pi * (2 * pair + 1) / (2 * filter.order));
    const double a0 = 1 + damping * k + k * k;
    const double gain = (low ? k * k : 1) / a0;
    sections.push_back({gain, (low ? 2 : -2) * gain, gain, 2 * (k * k - 1) / a0, (1 - damping * k + k * k) / a0});
  }
  if (filter.order % 2 == 1) {
    const double gain = (low ? k : 1) / (1 + k);
    sections.push_back({gain, low ? gain : -gain, 0, (k - 1) / (k + 1), 0});
  }
  return sections;
}

template <class Iterator>
void Run(std::vector<Section>& sections, Iterator first, Iterator last) {
  for (; first != last; ++first) {
    for (Section& section : sections) *first = section.Step(*first);
  }
}

void Settle(std::vector<Section>& sections, double input) {
  for (Section& section : sections) input = section.Settle(input);
}

}  // namespace

std::pair<double, double> Range(std::span<const double> values) {
  double low = INFINITY;
  double high = -INFINITY;
  for (const double value : values) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  return low <= high ? std::pair(low, high) : std::pair(kMissing, kMissing);
}

std::vector<double> SortedSteps(std::span<const double> times) {
  std::vector<double> steps;
  const size_t stride = times.size() / kMostSampledSteps + 1;
  for (size_t i = 1; i < times.size(); i += stride) steps.push_back(times[i] - times[i - 1]);
  std::ranges::sort(steps);
  return steps;
}

double TypicalStep(std::span<const double> times) {
  const std::vector<double> steps = SortedSteps(times);
  return steps.empty() ? 0 : steps[(steps.size() - 1) / 2];
}

double RateOf(const Recording& recording) {
  for (const Trial& trial : recording.trials) {
    if (trial.rows() < 2) continue;
    const double typical = TypicalStep(Rows(recording.times, trial));
    double steps = 0;
    double seconds = 0;
    for (size_t row = trial.begin + 1; row < trial.end; ++row) {
      const double step = recording.times[row] - recording.times[row - 1];
      if (step > 1.75 * typical) continue;
      ++steps;
      seconds += step;
    }
    return steps / seconds;
  }
  return 0;
}

void Interpolate(std::span<const double> times, std::span<const double> values, bool hold, std::span<const double> at,
                 std::span<double> result) {
  if (at.empty()) return;
  size_t after = std::ranges::upper_bound(times, at.front()) - times.begin();
  for (size_t i = 0; i < at.size(); ++i) {
    while (after < times.size() && times[after] <= at[i]) ++after;
    if (after == 0 || after == times.size()) {
      result[i] = after == 0 ? values.front() : values.back();
      continue;
    }
    const double earlier = values[after - 1];
    const double later = values[after];
    const double share = (at[i] - times[after - 1]) / (times[after] - times[after - 1]);
    if (share > 1 - kSameInstant) {
      result[i] = later;
    } else {
      result[i] = hold || share < kSameInstant || std::isnan(later) ? earlier : earlier + share * (later - earlier);
    }
  }
}

void Differentiate(std::span<const double> times, std::span<const double> values, std::span<double> result) {
  const auto slope = [&](size_t i) { return (values[i + 1] - values[i]) / (times[i + 1] - times[i]); };
  if (times.size() == 2) return void(std::ranges::fill(result, slope(0)));
  for (size_t i = 0; i < times.size(); ++i) {
    const size_t j = std::clamp<size_t>(i, 1, times.size() - 2) - 1;
    const double curvature = (slope(j + 1) - slope(j)) / (times[j + 2] - times[j]);
    result[i] = slope(j) + curvature * ((times[i] - times[j]) + (times[i] - times[j + 1]));
  }
}

void FilterZeroPhase(const Butterworth& filter, std::span<double> values) {
  if (values.size() < 2) return;
  const size_t last = values.size() - 1;
  const auto padding = static_cast<size_t>(std::min<double>(last, std::ceil(3 * filter.order / filter.cutoff)));
  const bool odd = filter.ends == Butterworth::Ends::kOdd;
  std::vector<double> before(padding);
  std::vector<double> after(padding);
  for (size_t i = 0; i < padding; ++i) {
    before[i] = odd ? 2 * values[0] - values[padding - i] : values[padding - i];
    after[i] = odd ? 2 * values[last] - values[last - 1 - i] : values[last - 1 - i];
  }
  std::vector<Section> sections = Design(filter);
  Settle(sections, before.front());
  Run(sections, before.begin(), before.end());
  Run(sections, values.begin(), values.end());
  Run(sections, after.begin(), after.end());
  Settle(sections, after.back());
  Run(sections, after.rbegin(), after.rend());
  Run(sections, values.rbegin(), values.rend());
}

}  // namespace understudy::recording

#include "report/figure.h"

#include <algorithm>
#include <cmath>

namespace understudy::report {

Series Thinned(Series series) {
  const size_t count = series.x.size();
  if (count <= kMostPoints) return series;
  const std::vector<double>& low = series.y.empty() ? series.low : series.y;
  const std::vector<double>& high = series.y.empty() ? series.high : series.y;

  constexpr size_t kStretches = (kMostPoints - 2) / 2;
  std::vector<size_t> kept = {0};
  for (size_t stretch = 0; stretch < kStretches; ++stretch) {
    size_t lowest = 1 + (count - 2) * stretch / kStretches;
    size_t highest = lowest;
    for (size_t i = lowest; i < 1 + (count - 2) * (stretch + 1) / kStretches; ++i) {
      if (low[i] < low[lowest] || std::isnan(low[lowest])) lowest = i;
      if (high[i] > high[highest] || std::isnan(high[highest])) highest = i;
    }
    kept.push_back(std::min(lowest, highest));
    if (lowest != highest) kept.push_back(std::max(lowest, highest));
  }
  kept.push_back(count - 1);

  for (std::vector<double>* values : {&series.x, &series.y, &series.low, &series.high}) {
    if (values->empty()) continue;
    std::vector<double> thin(kept.size());
    std::ranges::transform(kept, thin.begin(), [&](size_t i) { return (*values)[i]; });
    *values = std::move(thin);
  }
  return series;
}

}  // namespace understudy::report

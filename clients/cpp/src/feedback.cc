#include "understudy/feedback.h"

#include <algorithm>
#include <cmath>

#include "numbers.h"

namespace understudy::client {

bool IsSound(const v1::FeedbackTable& table, size_t states, size_t controls) {
  const size_t rows = table.times().size();
  return rows > 0 && IsFinite(table.times(), rows) && IsFinite(table.states(), rows * states) &&
         IsFinite(table.controls(), rows * controls) && IsFinite(table.gains(), rows * controls * states) &&
         std::is_sorted(table.times().begin(), table.times().end());
}

size_t RowAt(const v1::FeedbackTable& table, double time) {
  const auto second = table.times().begin() + 1;
  return std::upper_bound(second, table.times().end(), time) - second;
}

double Deviation(const v1::FeedbackTable& table, double time, size_t index, double value) {
  const size_t n = table.states().size() / table.times().size();
  const int row = static_cast<int>(RowAt(table, time));
  const double* first = table.states().data() + row * n + index;
  double reference = *first;
  if (table.interpolated() && row + 1 < table.times().size() && time > table.times(row)) {
    reference += (time - table.times(row)) / (table.times(row + 1) - table.times(row)) * (first[n] - *first);
  }
  return Wrapped(value - reference, table.periodic(), index);
}

void Evaluate(const v1::FeedbackTable& table, const Limits& limits, double time, const std::vector<double>& state,
              std::vector<double>& control) {
  const size_t n = table.states().size() / table.times().size();
  const size_t m = limits.min.size();
  const size_t row = RowAt(table, time);
  const double* planned = table.controls().data() + row * m;
  const double* gains = table.gains().data() + row * m * n;
  control.assign(planned, planned + m);
  for (size_t j = 0; j < n && state.size() == n; ++j) {
    const double deviation = std::isfinite(state[j]) ? Deviation(table, time, j, state[j]) : 0;
    for (size_t i = 0; i < m; ++i) control[i] += gains[i * n + j] * deviation;
  }
  for (size_t i = 0; i < m; ++i) {
    control[i] = std::clamp(std::isfinite(control[i]) ? control[i] : planned[i], limits.min[i], limits.max[i]);
  }
}

void Slew(const Limits& limits, const std::vector<double>& last, double seconds, double period,
          std::vector<double>& control) {
  for (size_t i = 0; i < limits.rate.size(); ++i) {
    if (std::isinf(limits.rate[i])) continue;
    const double reach = limits.rate[i] * (seconds > 0 ? std::min(seconds, 2 * period) : period);
    control[i] = std::clamp(std::clamp(control[i], last[i] - reach, last[i] + reach), limits.min[i], limits.max[i]);
  }
}

}  // namespace understudy::client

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

void Evaluate(const v1::FeedbackTable& table, const Limits& limits, double time, const std::vector<double>& state,
              std::vector<double>& control) {
  const size_t n = table.states().size() / table.times().size();
  const size_t m = limits.min.size();
  const size_t row = RowAt(table, time);
  const double* reference = table.states().data() + row * n;
  control.resize(m);
  for (size_t i = 0; i < m; ++i) {
    const double planned = table.controls().data()[row * m + i];
    const double* gain = table.gains().data() + (row * m + i) * n;
    double sum = planned;
    for (size_t j = 0; j < n && state.size() == n; ++j) {
      if (std::isfinite(state[j])) sum += gain[j] * (state[j] - reference[j]);
    }
    control[i] = std::clamp(std::isfinite(sum) ? sum : planned, limits.min[i], limits.max[i]);
  }
}

}  // namespace understudy::client

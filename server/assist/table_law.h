// Evaluates a feedback table as a robot does.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "assist/feedback_table.h"

namespace understudy::assist {

// A row's time has come this much early, so that a clock that should equal it is not let down by round-off.
inline constexpr double kTimeSlack = 1e-9;

inline size_t RowAt(const FeedbackTable& table, double time) {
  return std::max<ptrdiff_t>(1, std::ranges::upper_bound(table.times, time + kTimeSlack) - table.times.begin()) - 1;
}

inline std::span<const double> StateAt(const FeedbackTable& table, size_t row) {
  const size_t n = table.states.size() / table.times.size();
  return std::span(table.states).subspan(row * n, n);
}

// A sum that overflows gives the row's own control.
inline void ApplyRow(const FeedbackTable& table, size_t row, std::span<const double> state, std::span<const double> min,
                     std::span<const double> max, std::span<double> control) {
  const size_t n = state.size();
  const size_t m = control.size();
  for (size_t i = 0; i < m; ++i) {
    const double planned = table.controls[(row * m) + i];
    double sum = planned;
    for (size_t j = 0; j < n; ++j)
      sum += table.gains[(((row * m) + i) * n) + j] * (state[j] - table.states[(row * n) + j]);
    sum = std::clamp(sum, min[i], max[i]);
    control[i] = std::isfinite(sum) ? sum : planned;
  }
}

// The first state that is further from the row than its tolerance, or -1.
inline int StrayState(const FeedbackTable& table, size_t row, std::span<const double> state,
                      std::span<const double> tolerance) {
  const std::span<const double> planned = StateAt(table, row);
  for (size_t i = 0; i < state.size(); ++i) {
    if (!(std::abs(state[i] - planned[i]) <= tolerance[i])) return static_cast<int>(i);
  }
  return -1;
}

}  // namespace understudy::assist

// Evaluates a feedback table as a robot does.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "execution/feedback_table.h"

namespace understudy::execution {

// A row's time has come this much early, so that a clock that should equal it is not let down by round-off.
inline constexpr double kTimeSlack = 1e-9;

inline size_t RowAt(const FeedbackTable& table, double time) {
  return std::max<ptrdiff_t>(1, std::ranges::upper_bound(table.times, time + kTimeSlack) - table.times.begin()) - 1;
}

// Where the table has one state at `time`, in the row for that time.
inline double Reference(const FeedbackTable& table, size_t row, double time, size_t state) {
  const size_t n = table.states.size() / table.times.size();
  const double first = table.states[(row * n) + state];
  if (!table.interpolated || row + 1 == table.times.size() || time <= table.times[row]) return first;
  const double share = (time - table.times[row]) / (table.times[row + 1] - table.times[row]);
  return first + (share * (table.states[((row + 1) * n) + state] - first));
}

// A sum that overflows gives the row's own control.
inline void ApplyTable(const FeedbackTable& table, double time, std::span<const double> state,
                       std::span<const double> min, std::span<const double> max, std::span<double> control) {
  const size_t n = state.size();
  const size_t m = control.size();
  const size_t row = RowAt(table, time);
  const auto planned = std::span(table.controls).subspan(row * m, m);
  std::ranges::copy(planned, control.begin());
  for (size_t j = 0; j < n; ++j) {
    const double error = state[j] - Reference(table, row, time, j);
    for (size_t i = 0; i < m; ++i) control[i] += table.gains[(((row * m) + i) * n) + j] * error;
  }
  for (size_t i = 0; i < m; ++i) {
    const double sum = std::clamp(control[i], min[i], max[i]);
    control[i] = std::isfinite(sum) ? sum : planned[i];
  }
}

// The first state that is further from the table than its tolerance, or -1.
inline int StrayState(const FeedbackTable& table, double time, std::span<const double> state,
                      std::span<const double> tolerance) {
  const size_t row = RowAt(table, time);
  for (size_t i = 0; i < state.size(); ++i) {
    if (!(std::abs(state[i] - Reference(table, row, time, i)) <= tolerance[i])) return static_cast<int>(i);
  }
  return -1;
}

}  // namespace understudy::execution

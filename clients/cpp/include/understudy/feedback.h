// The feedback table, which a robot evaluates by itself: for its fallback, and to track a plan.
#pragma once

#include <cstddef>
#include <vector>

#include "understudy/v1/execution.pb.h"

namespace understudy::client {

// One entry for each control; infinite where it has none.
struct Limits {
  std::vector<double> min;
  std::vector<double> max;
  std::vector<double> rate = {};  // A second. May be empty if none has one.
};

// Whether it has at least one row, arrays of the right sizes, only finite numbers, and times that never fall.
bool IsSound(const v1::FeedbackTable& table, size_t states, size_t controls);

// The last row whose time has come, or else the first.
size_t RowAt(const v1::FeedbackTable& table, double time);

// How far one state is from where a sound table has it.
double Deviation(const v1::FeedbackTable& table, double time, size_t index, double value);

// clip(u + K (x - x_ref)) of a sound table. The result is finite whatever the state: an entry that is not finite counts
// as being on the table, and so do all if there are too many or too few.
void Evaluate(const v1::FeedbackTable& table, const Limits& limits, double time, const std::vector<double>& state,
              std::vector<double>& control);

// Holds `control` to what the rates let it reach from `last` in `seconds`, of which at most two periods count.
void Slew(const Limits& limits, const std::vector<double>& last, double seconds, double period,
          std::vector<double>& control);

}  // namespace understudy::client

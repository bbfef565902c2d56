#pragma once

#include <vector>

namespace understudy::execution {

// A feedback law by time: with r the last row whose time has come (the first before that),
//
//   u = clip(controls[r] + gains[r] (x - states[r])).
//
// The last row holds for ever. Arrays are row by row, and so is each m by n gain.
struct FeedbackTable {
  std::vector<double> times;  // Increasing.
  std::vector<double> states;
  std::vector<double> controls;
  std::vector<double> gains;
  // If set, states[r] stands for the point that the time has reached on the line from that row's to the next.
  bool interpolated = false;
};

}  // namespace understudy::execution

// The shape that plans and roll-outs share.
#pragma once

#include <string>
#include <vector>

#include "base/matrix.h"

namespace understudy::report {

struct Signal {
  std::string name;
  std::string unit;
  std::vector<double> limits;
};

struct Layout {
  double duration = 0;
  int steps = 0;
  std::vector<Signal> states, controls, outputs;

  double Time(int step) const { return step == steps ? duration : duration * step / steps; }
  std::vector<double> Times() const {
    std::vector<double> times;
    for (int step = 0; step <= steps; ++step) times.push_back(Time(step));
    return times;
  }
};

// One row a time and one column a signal. The controls lack the last row.
struct Trajectory {
  const Matrix& states;
  const Matrix& controls;
  const Matrix& outputs;
};

}  // namespace understudy::report

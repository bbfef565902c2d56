// The range and ticks of one axis.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include "report/figure.h"

namespace understudy::report {

// Of the values that an axis can show; of their logarithms, for a logarithmic one.
class Extent {
 public:
  explicit Extent(const Axis& axis) : logarithmic_(axis.logarithmic) {}

  void Add(double value);
  bool empty() const { return low_ > high_; }
  double width() const { return high_ - low_; }

 private:
  friend class Scale;

  bool logarithmic_;
  double low_ = std::numeric_limits<double>::infinity();
  double high_ = -std::numeric_limits<double>::infinity();
};

struct Tick {
  double position = 0;
  std::string label;
};

class Scale {
 public:
  // Leaves `margin`, a share of the extent, free at each end. Ticks fall on multiples of 1, 2 or 5 times a power of
  // ten.
  Scale(const Axis& axis, const Extent& extent, double margin);

  // From 0 to 1 within the range; NaN for a value that no range could hold.
  double Position(double value) const;
  const std::vector<Tick>& ticks() const { return ticks_; }

 private:
  bool logarithmic_;
  double low_;
  double high_;
  std::vector<Tick> ticks_;
};

}  // namespace understudy::report

// The outlines of the part of a plane in which a function is above zero, by marching squares.
#pragma once

#include <absl/functional/function_ref.h>

#include <span>
#include <vector>

namespace understudy::simulation {

struct Point {
  double x = 0;
  double y = 0;
};

// Each is closed. A point is inside if an odd number of them enclose it.
using Outlines = std::vector<std::vector<Point>>;

// The function is sampled where the rising `xs` and `ys` cross. The grid's border counts as outside, and so does NaN.
Outlines TraceOutlines(std::span<const double> xs, std::span<const double> ys, absl::FunctionRef<double(Point)> value);

}  // namespace understudy::simulation

#include "simulation/outlines.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

namespace understudy::simulation {
namespace {

constexpr double kHuge = 1e30;
constexpr double kStraight = 1e-6;  // The sine of a turn that is not worth a point.

using Crossing = std::pair<size_t, size_t>;  // Two neighbouring nodes: the one inside, and the one outside.

// For each crossing, the next along its outline.
std::map<Crossing, Crossing> LinkCrossings(const std::vector<double>& values, size_t width) {
  std::map<Crossing, Crossing> next;
  for (size_t node = 0; node + width < values.size(); ++node) {
    if (node % width == width - 1) continue;
    const std::array ring = {node, node + 1, node + width + 1, node + width};
    const auto inside = [&](size_t corner) { return values[ring[corner % 4]] > 0; };
    for (size_t leaves = 0; leaves < 4; ++leaves) {
      if (!inside(leaves) || inside(leaves + 1)) continue;
      size_t enters = leaves + 2;
      while (!inside(enters)) ++enters;
      next[{ring[leaves], ring[(leaves + 1) % 4]}] = {ring[enters % 4], ring[(enters - 1) % 4]};
    }
  }
  return next;
}

void Extend(std::vector<Point>& outline, Point to) {
  if (outline.size() >= 2) {
    const Point from = outline[outline.size() - 2];
    const Point via = outline.back();
    const double cross = ((via.x - from.x) * (to.y - via.y)) - ((via.y - from.y) * (to.x - via.x));
    const double lengths = std::hypot(via.x - from.x, via.y - from.y) * std::hypot(to.x - via.x, to.y - via.y);
    if (lengths > 0 && std::abs(cross) <= kStraight * lengths) outline.pop_back();
  }
  outline.push_back(to);
}

}  // namespace

Outlines TraceOutlines(std::span<const double> xs, std::span<const double> ys, absl::FunctionRef<double(Point)> value) {
  const size_t width = xs.size();
  const auto place = [&](size_t node) { return Point{xs[node % width], ys[node / width]}; };
  std::vector<double> values(width * ys.size(), -kHuge);
  for (size_t node = width; node + width < values.size(); ++node) {
    if (node % width == 0 || node % width == width - 1) continue;
    if (const double found = value(place(node)); !std::isnan(found)) values[node] = std::clamp(found, -kHuge, kHuge);
  }

  Outlines outlines;
  for (std::map<Crossing, Crossing> next = LinkCrossings(values, width); !next.empty();) {
    std::vector<Point>& outline = outlines.emplace_back();
    for (auto link = next.extract(next.begin()); link; link = next.extract(link.mapped())) {
      const auto [in, out] = link.key();
      const double share = values[in] / (values[in] - values[out]);
      Extend(outline, {std::lerp(place(in).x, place(out).x, share), std::lerp(place(in).y, place(out).y, share)});
    }
  }
  return outlines;
}

}  // namespace understudy::simulation

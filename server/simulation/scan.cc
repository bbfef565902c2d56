#include "simulation/scan.h"

#include <algorithm>
#include <cmath>

namespace understudy::simulation {
namespace {

constexpr double kMostBins = 128;
constexpr double kMostBinsInSpace = 24;
constexpr double kTiny = 1e-30;

}  // namespace

// The narrowest bins, at the cube's edges, span one over their number in radians.
Scan::Scan(int dimensions, double resolution)
    : dimensions_(dimensions),
      bins_(static_cast<int>(std::clamp(1 / resolution, 1.0, dimensions < 3 ? kMostBins : kMostBinsInSpace))),
      points_(dimensions, kMaxScanPoints),
      segments_(dimensions, kMaxScanSegments),
      sights_(kMaxScanViews) {
  for (Sight& sight : sights_)
    sight.depths.resize(static_cast<size_t>(2 * dimensions * std::pow(bins_, dimensions - 1)));
}

void Scan::Set(std::span<const View> views, std::span<const ScanPoint> points, std::span<const ScanSegment> segments) {
  points_.Set(points);
  segments_.Set(segments);
  views_ = views.size();
  for (size_t i = 0; i < views_; ++i) {
    Sight& sight = sights_[i];
    sight.view = views[i];
    sight.cosine = std::cos(views[i].angle / 2) - 1e-12;
    std::ranges::fill(sight.depths, views[i].range * views[i].range);
    for (const ScanPoint& point : points) {
      const Position offset = point.at - views[i].at;
      double& depth = sight.depths[BinOf(offset)];
      depth = std::min(depth, offset.squaredNorm());
    }
    for (const ScanSegment& segment : segments) Shade(segment, sight);
  }
}

size_t Scan::BinOf(const Position& direction) const {
  int major = 0;
  for (int axis = 1; axis < dimensions_; ++axis) {
    if (std::abs(direction[axis]) > std::abs(direction[major])) major = axis;
  }
  const double scale = 0.5 * bins_ / std::max(std::abs(direction[major]), kTiny);
  int bin = (2 * major) + (direction[major] < 0 ? 1 : 0);
  for (int axis = 0; axis < dimensions_; ++axis) {
    if (axis == major) continue;
    bin = (bin * bins_) + std::min(static_cast<int>((0.5 * bins_) + (scale * direction[axis])), bins_ - 1);
  }
  return bin;
}

// Walks along it by less than a bin's angle at a time. Each piece shadows its ends' bins from its nearest point on.
void Scan::Shade(const ScanSegment& segment, Sight& sight) const {
  const Position along = (segment.to - segment.from).normalized();
  const Position from = segment.from - sight.view.at;
  double reached = from.dot(along);  // From the foot of the perpendicular.
  const double end = reached + (segment.to - segment.from).norm();
  const Position foot = from - reached * along;
  const double height = foot.norm();
  const double turn = 0.9 / bins_;
  size_t bin = BinOf(from);
  for (bool last = false; !last;) {
    const double divisor = height - (turn * reached);
    double next = divisor > 0 ? height * (reached + turn * height) / divisor : end;
    last = !(next > reached && next < end);
    if (last) next = end;
    const double nearest = std::clamp(0.0, reached, next);
    const double depth = (height * height) + (nearest * nearest);
    sight.depths[bin] = std::min(sight.depths[bin], depth);
    bin = BinOf(foot + next * along);
    sight.depths[bin] = std::min(sight.depths[bin], depth);
    reached = next;
  }
}

double Scan::Distance(const Position& place, double limit) const {
  double least = limit * limit;
  points_.Nearest(place, least);
  segments_.Nearest(place, least);
  return std::sqrt(least);
}

bool Scan::SawFree(const Position& place) const {
  return std::ranges::any_of(std::span(sights_).first(views_), [&](const Sight& sight) {
    const Position offset = place - sight.view.at;
    const double squared = offset.squaredNorm();
    const double ahead = offset.dot(sight.view.facing);
    // The first test also turns away what is not a number.
    return squared < sight.view.range * sight.view.range &&
           ahead * std::abs(ahead) >= sight.cosine * std::abs(sight.cosine) * squared &&
           squared < sight.depths[BinOf(offset)];
  });
}

}  // namespace understudy::simulation

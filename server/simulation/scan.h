// What a range sensor saw: obstacles that stand still, and the space that it found free.
#pragma once

#include <span>
#include <vector>

#include "simulation/box_tree.h"

namespace understudy::simulation {

inline constexpr int kMaxScanPoints = 2000;
inline constexpr int kMaxScanSegments = 500;
inline constexpr int kMaxScanViews = 4;

// A sector, or in three dimensions a cone.
struct View {
  Position at;
  Position facing;   // Of unit length.
  double angle = 0;  // From edge to edge.
  double range = 0;
};

// At first it has seen nothing, so no place is free. Nothing here allocates after construction.
class Scan {
 public:
  // `resolution` is the widest angle between neighbouring beams.
  Scan(int dimensions, double resolution);

  // Every number is finite, and there are no more of each than the limits above.
  void Set(std::span<const View> views, std::span<const ScanPoint> points, std::span<const ScanSegment> segments);

  // To the nearest point or segment, or `limit` if that is less.
  double Distance(const Position& place, double limit) const;
  // Whether the place is in a view, and behind nothing as seen from there. Each point shadows a whole bin of
  // directions, which is at least as wide as the gap between beams.
  bool SawFree(const Position& place) const;

 private:
  struct Sight {
    View view;
    double cosine = 0;           // Of half its angle.
    std::vector<double> depths;  // Squared, for each bin.
  };

  size_t BinOf(const Position& direction) const;
  void Shade(const ScanSegment& segment, Sight& sight) const;

  int dimensions_;
  int bins_;  // Along an edge of the cube about the sensor on whose faces the bins lie.
  BoxTree<ScanPoint> points_;
  BoxTree<ScanSegment> segments_;
  std::vector<Sight> sights_;
  size_t views_ = 0;
};

}  // namespace understudy::simulation

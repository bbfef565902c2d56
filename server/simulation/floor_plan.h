// A scene in the plane of its body's first two coordinates, worked out from its expressions alone.
#pragma once

#include <algorithm>
#include <vector>

#include "model/scene.h"
#include "simulation/outlines.h"

namespace understudy::simulation {

struct Box {
  void Include(Point point, double radius = 0) {
    low = {std::min(low.x, point.x - radius), std::min(low.y, point.y - radius)};
    high = {std::max(high.x, point.x + radius), std::max(high.y, point.y + radius)};
  }
  double size() const { return std::max(high.x - low.x, high.y - low.y); }  // Negative while it is empty.

  Point low{model::kUnlimited, model::kUnlimited};
  Point high{-model::kUnlimited, -model::kUnlimited};
};

// Limits and goals are functions of the state, so they have a place in the plane only if a state slides the body along
// each of its axes. They are then drawn with the other states in the middle of their starts.
struct FloorPlan {
  explicit FloorPlan(const model::Scene& scene);

  Box view;                     // Empty if there is nothing to draw.
  std::vector<Outlines> rooms;  // For each part of the body, where its centre may be; or none.
  Outlines goal;                // For the first part's centre.
};

// The scene's own shapes, and then its plant's.
std::vector<model::Shape> ShapesOf(const model::Scene& scene);

}  // namespace understudy::simulation

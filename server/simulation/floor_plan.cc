#include "simulation/floor_plan.h"

#include <cmath>
#include <optional>

#include "simulation/probe.h"

namespace understudy::simulation {
namespace {

constexpr int kCoarseLines = 64;
constexpr int kFineLines = 200;
constexpr int kLinesBeyond = 16;     // On each side of a grid, each twice as far out as the last.
constexpr int kGoalSearches = 10;    // Each twice as wide as the last.
constexpr double kFurthestWall = 8;  // That is brought into view, in sizes of all else that is.

Point PointOf(std::span<const double> coordinates) {
  return {coordinates[0], coordinates.size() > 1 ? coordinates[1] : 0};
}

std::vector<double> Lines(double low, double high, int count, int beyond) {
  const double step = (high - low) / count;
  std::vector<double> lines;
  for (int i = beyond; i > 0; --i) lines.push_back(low - std::ldexp(step, i));
  for (int i = 0; i <= count; ++i) lines.push_back(low + (i * step));
  for (int i = 1; i <= beyond; ++i) lines.push_back(high + std::ldexp(step, i));
  return lines;
}

Outlines TraceAround(const Box& box, int lines, absl::FunctionRef<double(Point)> value) {
  return TraceOutlines(Lines(box.low.x, box.high.x, lines, kLinesBeyond),
                       Lines(box.low.y, box.high.y, lines, kLinesBeyond), value);
}

Box Padded(Box box, double padding) {
  box.Include(box.low, padding);
  box.Include(box.high, padding);
  return box;
}

// Gives the states that put the body's first part at a point of the plane.
struct Slider {
  static std::optional<Slider> Find(const model::Scene& scene, const std::vector<double>& start) {
    if (scene.body.empty()) return std::nullopt;
    const Probe centre(scene.plant, scene.body[0].at);
    Slider slider{.state = start, .origin = PointOf(centre(0, start, {}))};
    const auto slides = [&](size_t state, Point by) {
      std::vector<double> moved = start;
      moved[state] += by.x + by.y;
      const Point now = PointOf(centre(0, moved, {}));
      return std::hypot(now.x - slider.origin.x - by.x, now.y - slider.origin.y - by.y) < 1e-6;
    };
    for (size_t state = 0; state < start.size(); ++state) {
      if (slides(state, {1, 0}) && slides(state, {-7, 0})) slider.x = state;
      if (slides(state, {0, 1}) && slides(state, {0, -7})) slider.y = state;
    }
    return slider.x && (slider.y || scene.dimensions == 1) ? std::optional(slider) : std::nullopt;
  }

  std::vector<double> At(Point point) const {
    std::vector<double> moved = state;
    moved[*x] += point.x - origin.x;
    if (y) moved[*y] += point.y - origin.y;
    return moved;
  }

  std::vector<double> state;
  Point origin;
  std::optional<size_t> x;
  std::optional<size_t> y;
};

// The body, the shapes and the obstacles that stand still, all at the start.
Box Contents(const model::Scene& scene, const std::vector<model::Shape>& shapes, const std::vector<double>& start) {
  const auto values = [&](const symbolic::Exprs& expressions) { return Probe(scene.plant, expressions)(0, start, {}); };
  Box box;
  const auto include = [&](Point point, double radius) {
    if (std::isfinite(point.x + point.y + radius)) box.Include(point, radius);
  };
  for (const model::BodyPart& part : scene.body) include(PointOf(values(part.at)), part.radius + scene.margin);
  for (const model::Shape& shape : shapes) {
    const std::vector<double> pose = values(shape.pose);
    const double cos = pose[3] * std::cos(pose[2]);
    const double sin = pose[3] * std::sin(pose[2]);
    for (size_t i = 0; i < shape.points.size(); i += 2) {
      const Point point{shape.points[i], shape.points[i + 1]};
      include({pose[0] + (cos * point.x) - (sin * point.y), pose[1] + (sin * point.x) + (cos * point.y)}, 0);
    }
  }
  for (const model::ObstacleRule& rule : scene.obstacles) {
    const auto still = [](const model::Draw& draw) { return draw.base.Is(0) && draw.width == 0; };
    if (!std::ranges::all_of(rule.velocity, still)) continue;
    for (const double share : {0, 1}) {
      std::vector<double> at;
      for (const model::Draw& draw : rule.at) at.push_back(values({draw.base})[0] + (share * draw.width));
      include(PointOf(at), 0);
    }
  }
  return box;
}

// The nearest point of the goal on wider and wider grids, or else the peak of one that is too small to be met.
std::optional<Point> FindGoal(Point from, double reach, absl::FunctionRef<double(Point)> goal) {
  for (int search = 0; search < kGoalSearches; ++search, reach *= 2) {
    const auto distance = [&](Point point) { return std::hypot(point.x - from.x, point.y - from.y); };
    std::optional<Point> nearest;
    Point peak = from;
    double highest = goal(from);
    for (const double x : Lines(from.x - reach, from.x + reach, kCoarseLines / 2, 0)) {
      for (const double y : Lines(from.y - reach, from.y + reach, kCoarseLines / 2, 0)) {
        const double value = goal({x, y});
        if (value > 0 && (!nearest || distance({x, y}) < distance(*nearest))) nearest = {x, y};
        if (value > highest) std::tie(highest, peak) = std::pair(value, Point{x, y});
      }
    }
    if (nearest) return nearest;
    if (distance(peak) > 0 && distance(peak) < reach / 2) return peak;
  }
  return std::nullopt;
}

// Each side ends just beyond the room's wall, if that is near.
Box ViewOf(const Box& contents, const Outlines& room, double radius) {
  const double size = contents.size();
  Box walls;
  for (const std::vector<Point>& outline : room) {
    for (const Point point : outline) walls.Include(point, radius);
  }
  const auto side = [&](double content, double wall, double outwards) {
    const bool near = std::abs(wall - content) < kFurthestWall * size;
    return near ? wall + (outwards * size / 20) : content + (outwards * size / 4);
  };
  Box view;
  view.Include({side(contents.low.x, walls.low.x, -1), side(contents.low.y, walls.low.y, -1)});
  view.Include({side(contents.high.x, walls.high.x, 1), side(contents.high.y, walls.high.y, 1)});
  return view;
}

}  // namespace

std::vector<model::Shape> ShapesOf(const model::Scene& scene) {
  std::vector<model::Shape> shapes = scene.look;
  shapes.insert(shapes.end(), scene.plant.look.begin(), scene.plant.look.end());
  return shapes;
}

FloorPlan::FloorPlan(const model::Scene& scene) {
  std::vector<double> start;
  for (const model::Draw& draw : scene.start) start.push_back(draw.base.value() + (draw.width / 2));
  const std::optional<Slider> slider = Slider::Find(scene, start);
  // Where walls and a goal can frame the picture, scenery such as the ground may run out of it.
  Box contents = Contents(scene, slider ? scene.plant.look : ShapesOf(scene), start);
  if (!(contents.size() > 0)) return;
  if (!slider) {
    view = Padded(contents, contents.size() / 5);
    return;
  }

  symbolic::Exprs limits;
  for (const model::Formula& limit : scene.limits) limits.push_back(limit.value);
  const Probe limits_at(scene.plant, limits);
  const auto least_limit = [&](Point point) {
    const std::vector<double> state = slider->At(point);
    double least = model::kUnlimited;
    for (const double value : limits_at(0, state, {})) least = value >= least ? least : value;
    for (const std::optional<size_t> i : {slider->x, slider->y}) {
      if (!i) continue;
      least = std::min({least, state[*i] - scene.plant.states[*i].min, scene.plant.states[*i].max - state[*i]});
    }
    return least;
  };
  const Probe goal_at(scene.plant, {scene.goal ? scene.goal->value : 0});
  const auto goal_value = [&](Point point) { return goal_at(0, slider->At(point), {})[0]; };

  const double radius = scene.body[0].radius;
  if (const auto found = FindGoal(slider->origin, contents.size(), goal_value)) contents.Include(*found, radius);
  view = ViewOf(contents, TraceAround(Padded(contents, contents.size()), kCoarseLines, least_limit), radius);
  if (scene.goal) goal = TraceAround(view, kFineLines, goal_value);
  const Outlines room = TraceAround(view, kFineLines, least_limit);
  if (room.empty()) return;
  for (const model::BodyPart& part : scene.body) {
    const Point centre = PointOf(Probe(scene.plant, part.at)(0, start, {}));
    for (std::vector<Point>& outline : rooms.emplace_back(room)) {
      for (Point& point : outline) {
        point = {point.x + centre.x - slider->origin.x, point.y + centre.y - slider->origin.y};
      }
    }
  }
}

}  // namespace understudy::simulation

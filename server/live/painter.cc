#include "live/painter.h"

#include "simulation/floor_plan.h"
#include "simulation/gamepad.h"
#include "wire/plant.h"

namespace understudy::live {
namespace {

constexpr size_t kMostBackupPoints = 32;

symbolic::Exprs CentresOf(const model::Scene& scene) {
  symbolic::Exprs centres;
  for (const model::BodyPart& part : scene.body) {
    for (size_t axis = 0; axis < 3; ++axis) centres.push_back(axis < part.at.size() ? part.at[axis] : 0);
  }
  return centres;
}

symbolic::Exprs PosesOf(const model::Scene& scene) {
  symbolic::Exprs poses;
  for (const model::Shape& shape : simulation::ShapesOf(scene)) {
    poses.insert(poses.end(), shape.pose.begin(), shape.pose.end());
  }
  return poses;
}

void Append(const std::vector<double>& values, google::protobuf::RepeatedField<float>& field) {
  for (const double value : values) field.Add(static_cast<float>(value));
}

v1::Scenery::Region RegionOf(const simulation::Outlines& outlines) {
  v1::Scenery::Region region;
  for (const std::vector<simulation::Point>& outline : outlines) {
    auto& points = *region.add_outlines()->mutable_points();
    for (const auto [x, y] : outline) Append({x, y}, points);
  }
  return region;
}

void AddFloorPlan(const model::Scene& scene, v1::Scenery& scenery) {
  const simulation::FloorPlan plan(scene);
  const auto [low, high] = plan.view;
  if (plan.view.size() > 0) Append({low.x, low.y, high.x, high.y}, *scenery.mutable_view());
  for (size_t i = 0; i < scene.body.size(); ++i) {
    v1::Scenery::BodyPart& part = *scenery.add_body();
    part.set_radius(scene.body[i].radius);
    if (!plan.rooms.empty()) *part.mutable_room() = RegionOf(plan.rooms[i]);
  }
  *scenery.mutable_goal() = RegionOf(plan.goal);
}

}  // namespace

Painter::Painter(const model::Scene& scene)
    : centres_(scene.plant, CentresOf(scene)), poses_(scene.plant, PosesOf(scene)) {
  scenery_.set_scene(scene.name);
  *scenery_.mutable_states() = wire::Columns(scene.plant.states);
  *scenery_.mutable_controls() = wire::Columns(scene.plant.controls);
  scenery_.set_rate(scene.rate);
  scenery_.set_dimensions(scene.dimensions);
  scenery_.set_margin(scene.margin);
  AddFloorPlan(scene, scenery_);
  for (const model::Shape& shape : simulation::ShapesOf(scene)) {
    static_assert(static_cast<int>(model::Shape::Kind::kFlame) == v1::Scenery::Shape::Kind_MAX);
    v1::Scenery::Shape& message = *scenery_.add_shapes();
    message.set_kind(static_cast<v1::Scenery::Shape::Kind>(shape.kind));
    Append(shape.points, *message.mutable_points());
    message.set_width(static_cast<float>(shape.width));
    message.set_colour(shape.colour);
  }
  const auto moved = simulation::ControlsByAxis(scene);
  for (int index = 0; index < moved.size(); ++index) {
    if (moved[index].empty()) continue;
    v1::Scenery::Axis& axis = *scenery_.add_axes();
    axis.set_index(index);
    axis.set_name(std::string(model::kAxisNames[index]));
    for (const size_t control : moved[index]) axis.add_controls(scene.plant.controls[control].name);
  }
}

void Painter::Paint(const simulation::Tick& tick, std::span<const double> control, v1::Frame& frame) const {
  frame.set_time(tick.time);
  frame.mutable_state()->Assign(tick.state.begin(), tick.state.end());
  Append(centres_(tick.time, tick.state, {}), *frame.mutable_body());
  Append(poses_(tick.time, tick.state, control), *frame.mutable_poses());
  for (const simulation::Obstacle& obstacle : tick.obstacles) {
    Append({obstacle.at[0], obstacle.at[1], obstacle.at[2], obstacle.radius}, *frame.mutable_obstacles());
  }
}

void Painter::PaintBackup(std::span<const double> path, v1::Frame& frame) const {
  const size_t states = scenery_.states_size();
  const size_t rows = path.size() / states;
  const size_t points = scenery_.body().empty() || rows < 2 ? 0 : std::min(rows, kMostBackupPoints);
  for (size_t point = 0; point < points; ++point) {
    const size_t row = point * (rows - 1) / (points - 1);
    const std::vector<double> centres = centres_(frame.time(), path.subspan(row * states, states), {});
    Append({centres[0], centres[1]}, *frame.mutable_backup());
  }
}

}  // namespace understudy::live

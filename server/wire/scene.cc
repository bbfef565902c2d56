#include "wire/scene.h"

#include "wire/common.h"
#include "wire/plant.h"

namespace understudy::wire {

absl::StatusOr<v1::Scene> DescribeScene(const Source& file) {
  const absl::StatusOr<model::SceneHeading> heading = model::ReadSceneHeading(file);
  if (!heading.ok()) return heading.status();
  v1::Scene message;
  message.set_name(heading->name);
  message.set_description(heading->description);
  message.set_plant(heading->plant.name);
  *message.mutable_file() = ToWire(file);
  return message;
}

v1::Scene::Details DetailsOf(const model::Scene& scene) {
  v1::Scene::Details details;
  *details.mutable_states() = Columns(scene.plant.states);
  *details.mutable_controls() = Columns(scene.plant.controls);
  details.set_rate(scene.rate);
  details.set_dimensions(scene.dimensions);
  for (const model::BodyPart& part : scene.body) details.add_body_radii(part.radius);
  for (const model::Formula& limit : scene.limits) details.add_limits(limit.name);
  details.set_margin(scene.margin);
  details.set_delay(scene.delay);
  details.set_model_error(scene.model_error);
  details.set_has_goal(scene.goal.has_value());
  details.set_time_limit(scene.time_limit);
  details.set_obstacles(static_cast<int>(scene.obstacles.size()));
  return details;
}

v1::Registration ToWire(const assist::Registration& registration) {
  v1::Registration message;
  message.set_time_scale(registration.time_scale);
  message.set_episodes(registration.episodes);
  message.set_least_clearance(registration.least_clearance);
  message.set_uncertified(registration.uncertified);
  message.mutable_warnings()->Add(registration.warnings.begin(), registration.warnings.end());
  return message;
}

}  // namespace understudy::wire

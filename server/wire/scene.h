#pragma once

#include "assist/registration.h"
#include "model/scene.h"
#include "understudy/v1/scenes.pb.h"

namespace understudy::wire {

// Reads as much of a scene file as needs no plant, and gives it with that.
absl::StatusOr<v1::Scene> DescribeScene(const Source& file);

// Without the plant's revision.
v1::Scene::Details DetailsOf(const model::Scene& scene);

v1::Registration ToWire(const assist::Registration& registration);

}  // namespace understudy::wire

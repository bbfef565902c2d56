// Reads how a plant or a scene is drawn.
#pragma once

#include <vector>

#include "model/plant.h"
#include "model/scope.h"
#include "model/yaml_file.h"

namespace understudy::model {

std::vector<Shape> ReadLook(const Yaml& list, Scope& scope);

}  // namespace understudy::model

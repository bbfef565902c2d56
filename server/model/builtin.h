#pragma once

#include <span>

#include "base/error.h"

namespace understudy::model {

// The files of model/plants as they were at build time, in order of name. The plant NAME is the file NAME.yaml.
std::span<const Source> BuiltinPlants();

// The same for model/scenes.
std::span<const Source> BuiltinScenes();

}  // namespace understudy::model

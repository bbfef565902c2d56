#include "model/builtin.h"

#include <vector>

namespace understudy::model {

std::span<const Source> BuiltinPlants() {
  static const std::vector<Source> kPlants = {
#include "builtin_plants.inc"
  };
  return kPlants;
}

std::span<const Source> BuiltinScenes() {
  static const std::vector<Source> kScenes = {
#include "builtin_scenes.inc"
  };
  return kScenes;
}

}  // namespace understudy::model

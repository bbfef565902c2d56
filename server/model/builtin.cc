#include "model/builtin.h"

#include <vector>

namespace understudy::model {

std::span<const Source> BuiltinPlants() {
  static const std::vector<Source> kPlants = {
#include "builtin_plants.inc"
  };
  return kPlants;
}

}  // namespace understudy::model

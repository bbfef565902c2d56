#pragma once

#include <map>
#include <string>

#include "model/plant.h"

namespace understudy::testing {

// Each output, and each rate as "d/dt STATE", where the named states and controls have these values and others are 0.
std::map<std::string, double> ValuesOf(const model::Plant& plant, const std::map<std::string, double>& point);

}  // namespace understudy::testing

// The keys of a plant file that say what a real robot reports.
#pragma once

#include <vector>

#include "model/plant.h"
#include "model/yaml_file.h"

namespace understudy::model {

// Of a state or a measurement.
bool ReadPeriodic(const Yaml& item);

// `plant` has its states and outputs.
std::vector<Measurement> ReadMeasurements(const Yaml& list, const Plant& plant);

}  // namespace understudy::model

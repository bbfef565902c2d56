// Writes the plant file for a URDF.
#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <string>
#include <vector>

#include "base/error.h"

namespace understudy::urdf {

struct Options {
  std::string name;                              // In place of the robot's.
  std::map<std::string, std::string> actuators;  // By joint, or "all": one of kActuatorNames.
};

struct Imported {
  Source file;
  std::vector<std::string> notes;  // What was ignored or changed. The file holds them too, as comments.
};

absl::StatusOr<Imported> Import(const Source& urdf, const Options& options = {});

}  // namespace understudy::urdf

// Fits a built-in plant's actuator to a URDF's joint, by `use`, and sizes it by the joint's limits.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "urdf/robot.h"

namespace understudy::urdf {

enum class Actuator : uint8_t { kTorque, kSeriesElastic, kVariableStiffness, kMaccepa, kMuscles };
inline constexpr std::array<std::string_view, 5> kActuatorNames = {"torque", "series-elastic", "variable-stiffness",
                                                                   "maccepa", "muscles"};

// Lines for the sections of a plant file.
struct Sections {
  std::string parameters;
  std::string states;
  std::string controls;
  std::string use;
};

// Makes JOINT_torque a control or an output. The controls' first guess holds the joint against gravity. At the default
// pose the joint is at `position` and bears `load`.
void AddActuator(Actuator actuator, const Joint& joint, double position, double load, Sections& sections);

// ", min: LOW, max: HIGH", or nothing if they are infinite.
std::string LimitsText(double low, double high);

}  // namespace understudy::urdf

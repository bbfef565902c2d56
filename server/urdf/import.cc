#include "urdf/import.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/scope.h"
#include "model/yaml_text.h"
#include "urdf/actuators.h"

namespace understudy::urdf {
namespace {

constexpr double kNearLimit = 0.05;  // Of a joint's range.

bool IsDriven(const Link& link) { return link.joint && link.joint->leader.empty(); }

// Zero, or the middle of the range if zero is outside it or nearly so.
double DefaultPosition(const Joint& joint) {
  const double room = kNearLimit * (joint.upper - joint.lower);
  if (std::isinf(room) || (joint.lower + room <= 0 && joint.upper - room >= 0)) return 0;
  return std::midpoint(joint.lower, joint.upper);
}

std::string ListText(const char* key, std::span<const double> values) {
  if (std::ranges::count(values, 0) == std::ssize(values)) return "";
  return fmt::format(", {}: [{}]", key, fmt::join(values, ", "));
}

// Damping is a parameter even where it is zero, so that `identify` can fit it. Friction sets in smoothly, over a speed
// of about JOINT_slip.
std::string JointText(const Joint& joint, Sections& sections) {
  const std::string& name = joint.name;
  sections.parameters += fmt::format("  {}_damping: {}\n", name, joint.damping);
  std::string force = fmt::format("{1}{0}_damping*{0}_rate", name, joint.leader.empty() ? name + "_torque - " : "-");
  if (joint.friction > 0) {
    sections.parameters += fmt::format("  {0}_friction: {1}\n  {0}_slip: 0.05\n", name, joint.friction);
    force += fmt::format(" - {0}_friction*tanh({0}_rate/{0}_slip)", name);
  }
  std::string text =
      fmt::format(",\n     joint: {}, type: {}{}, force: {}", name, joint.slides ? "prismatic" : "revolute",
                  ListText("axis", {joint.axis.data(), 3}), force);
  if (joint.leader.empty()) return text;
  return fmt::format("{}, mimic: {}, multiplier: {}, offset: {}", text, joint.leader, joint.multiplier, joint.offset);
}

std::string LinkText(const Link& link, Sections& sections) {
  std::string text =
      fmt::format("  - {{name: {}{}{}{}", link.name, link.parent.empty() ? "" : ", parent: " + link.parent,
                  ListText("origin", {link.origin.xyz.data(), 3}), ListText("rpy", {link.origin.rpy.data(), 3}));
  if (link.joint) text += JointText(*link.joint, sections);
  if (link.mass > 0) {
    sections.parameters += fmt::format("  {}_mass: {}\n", link.name, link.mass);
    text += fmt::format(",\n     mass: {}_mass{}", link.name, ListText("centre", {link.centre.data(), 3}));
  }
  return text + ListText("inertia", link.inertia) + "}\n";
}

// `actuators` and `loads` have an entry for each link.
std::string PlantText(const Robot& robot, const std::vector<Actuator>& actuators, const std::vector<double>& loads) {
  Sections sections;
  std::string links;
  std::string rates;
  for (const Link& link : robot.links) {
    links += LinkText(link, sections);
    if (!IsDriven(link)) continue;
    const Joint& joint = *link.joint;
    const char* unit = joint.slides ? "m" : "rad";
    sections.states += fmt::format("  - {{name: {}, unit: {}{}{}, initial: {}}}\n", joint.name, unit,
                                   LimitsText(joint.lower, joint.upper), joint.endless ? ", periodic: true" : "",
                                   DefaultPosition(joint));
    rates += fmt::format("  - {{name: {}_rate, unit: {}/s{}}}\n", joint.name, unit,
                         LimitsText(-joint.velocity, joint.velocity));
  }
  sections.states += rates;
  for (size_t i = 0; i < robot.links.size(); ++i) {
    const Link& link = robot.links[i];
    if (IsDriven(link)) AddActuator(actuators[i], *link.joint, DefaultPosition(*link.joint), loads[i], sections);
  }
  std::string text;
  for (const std::string& note : robot.notes) text += fmt::format("# {}\n", note);
  text += fmt::format("name: {}\ndescription: Imported from a URDF.\ngravity: [0, 0, -9.81]\n",
                      model::YamlScalar(robot.name));
  if (!sections.use.empty()) text += "use:\n" + sections.use;
  return fmt::format("{}parameters:\n{}states:\n{}controls:\n{}links:\n{}", text, sections.parameters, sections.states,
                     sections.controls, links);
}

absl::StatusOr<std::vector<Actuator>> ChooseActuators(const Robot& robot, const Options& options) {
  std::vector<Actuator> chosen(robot.links.size());
  std::vector<bool> named(robot.links.size());
  for (const auto& [given, kind] : options.actuators) {
    const auto* found = std::ranges::find(kActuatorNames, absl::AsciiStrToLower(kind));
    if (found == kActuatorNames.end()) {
      return BadInput({.key = "actuator"},
                      fmt::format("'{}' is not an actuator; choose from {}", kind, fmt::join(kActuatorNames, ", ")));
    }
    const auto actuator = static_cast<Actuator>(found - kActuatorNames.begin());
    const bool turns_only = actuator == Actuator::kMaccepa || actuator == Actuator::kMuscles;
    std::vector<std::string> joints = {"all"};
    for (size_t i = 0; i < robot.links.size(); ++i) {
      if (!IsDriven(robot.links[i])) continue;
      const Joint& joint = *robot.links[i].joint;
      joints.push_back(joint.name);
      const bool fits = !(turns_only && joint.slides);
      if (joint.name == AsName(given)) {
        if (!fits) return BadInput({.key = "actuator"}, fmt::format("{} cannot drive '{}', which slides", kind, given));
        chosen[i] = actuator, named[i] = true;
      } else if (given == "all" && fits && !named[i]) {
        chosen[i] = actuator;
      }
    }
    if (std::ranges::count(joints, AsName(given)) > 0) continue;
    return BadInput({.key = "actuator"},
                    fmt::format("no driven joint is named '{}'{}", given, model::Alternatives(given, joints)));
  }
  return chosen;
}

// What each link's joint bears at the default pose, from the plant with plain torques.
std::vector<double> Loads(const Robot& robot, const model::Plant& plant) {
  std::vector<double> loads;
  auto control = plant.controls.begin();
  for (const Link& link : robot.links) loads.push_back(IsDriven(link) ? AtInitialState(plant, control++->initial) : 0);
  return loads;
}

}  // namespace

absl::StatusOr<Imported> Import(const Source& urdf, const Options& options) {
  absl::StatusOr<Robot> robot = ReadRobot(urdf);
  if (!robot.ok()) return robot.status();
  if (!options.name.empty()) robot->name = options.name;
  const absl::StatusOr<std::vector<Actuator>> actuators = ChooseActuators(*robot, options);
  if (!actuators.ok()) return actuators.status();
  const size_t count = robot->links.size();
  Source file{urdf.name + " as a plant file",
              PlantText(*robot, std::vector<Actuator>(count), std::vector<double>(count))};
  const absl::StatusOr<model::Plant> plain = model::ReadPlant(file);
  if (!plain.ok()) return plain.status();
  file.text = PlantText(*robot, *actuators, Loads(*robot, *plain));
  return Imported{std::move(file), std::move(robot->notes)};
}

}  // namespace understudy::urdf

#include "urdf/actuators.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace understudy::urdf {

std::string LimitsText(double low, double high) {
  return std::isfinite(low) ? fmt::format(", min: {}, max: {}", low, high) : "";
}

void AddActuator(Actuator actuator, const Joint& joint, double position, double load, Sections& sections) {
  const double effort = std::isfinite(joint.effort) ? joint.effort : std::max(3 * std::abs(load), 1.0);
  // A spring's whole effort takes a few tenths of this much deflection.
  const double travel = joint.slides && std::isfinite(joint.upper) ? (joint.upper - joint.lower) / 2 : 1;
  const auto add = [&](std::string& section, std::string_view text, auto... numbers) {
    section += fmt::format(fmt::runtime(text), numbers..., fmt::arg("j", joint.name),
                           fmt::arg("unit", joint.slides ? "m" : "rad"), fmt::arg("force", joint.slides ? "N" : "N m"));
  };
  const std::string efforts = LimitsText(-joint.effort, joint.effort);
  const std::string places = std::isfinite(joint.upper) ? LimitsText(joint.lower - travel, joint.upper + travel) : "";
  switch (actuator) {
    case Actuator::kTorque:
      add(sections.controls, "  - {{name: {j}_torque, unit: {force}{0}, initial: {j}_gravity}}\n", efforts);
      return;
    case Actuator::kSeriesElastic: {
      const double spring = effort / (0.2 * travel);
      add(sections.use, "  - {{plant: series-elastic, prefix: {j}_, with: {{q: {j}, qd: {j}_rate}}}}\n");
      // The motor alone swings at 30 rad/s on its spring, with a damping ratio of 0.5.
      add(sections.parameters, "  {j}_spring: {0:.4g}\n  {j}_motor_inertia: {1:.4g}\n  {j}_motor_damping: {2:.4g}\n",
          spring, spring / 900, spring / 30);
      add(sections.states, "  - {{name: {j}_deflection, unit: {unit}, initial: {0}/{1:.4g}}}\n", load, spring);
      add(sections.states, "  - {{name: {j}_motor_rate, unit: {unit}/s}}\n");
      add(sections.controls, "  - {{name: {j}_motor, unit: {force}{0}, initial: {j}_gravity}}\n",
          LimitsText(-effort, effort));
      return;
    }
    case Actuator::kVariableStiffness:
      add(sections.use, "  - {{plant: stiffness-joint, prefix: {j}_, with: {{q: {j}, qd: {j}_rate}}}}\n");
      add(sections.controls, "  - {{name: {j}_q0, unit: {unit}{0}, initial: {j} + {j}_gravity/{1:.4g}}}\n",
          places.empty() ? ", min: -inf, max: inf" : places, effort / travel);
      add(sections.controls,
          "  - {{name: {j}_k, unit: {force}/{unit}, min: {0:.4g}, max: {1:.4g}, initial: {2:.4g}}}\n",
          0.1 * effort / travel, 2 * effort / travel, effort / travel);
      return;
    case Actuator::kMaccepa:
      // With a pretension of 3 rad, the built-in geometry gives kappa * 0.00108 for each radian at first, and its
      // torque grows with the cube of the deflection much as 1 + 0.38 d^2.
      add(sections.use, "  - {{plant: maccepa, prefix: {j}_, with: {{q: {j}, qd: {j}_rate}}}}\n");
      add(sections.parameters, "  {j}_kappa: {0:.4g}\n", effort / 0.00108);
      add(sections.controls,
          "  - {{name: {j}_q0{0}, initial: {j} + {j}_gravity/{1}/(1 + 0.3*({j}_gravity/{1})^2)}}\n"
          "  - {{name: {j}_pretension, initial: 3}}\n",
          places.empty() ? ", min: -inf, max: inf" : places, effort);
      return;
    case Actuator::kMuscles: {
      // The built-in pair gives 3.04 N m at most, and its torque is linear in the difference of the activations.
      const double size = effort / 3.04;
      add(sections.use, "  - {{plant: muscle-wrist, prefix: {j}_, with: {{q: {j} - {j}_rest, qd: {j}_rate}}}}\n");
      add(sections.parameters,
          "  {j}_rest: {0}\n  {j}_gk: {1:.4g}\n  {j}_k0: {2:.4g}\n  {j}_gb: {3:.4g}\n  {j}_b0: {4:.4g}\n", position,
          1621.6 * size, 810.8 * size, 108.1 * size, 54.1 * size);
      for (const auto& [muscle, sign] : {std::pair(1, '+'), {2, '-'}}) {
        add(sections.controls,
            "  - {{name: {j}_u{0}, initial: 0.5 {1} ({j}_gravity/{j}_arm + {j}_arm*({j} - {j}_rest)*(2*{j}_k0 + "
            "{j}_gk))"
            "/(2*{j}_gr*({j}_k0 + {j}_gk))}}\n",
            muscle, sign);
      }
      return;
    }
  }
}

}  // namespace understudy::urdf

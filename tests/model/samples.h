// A small plant and task, and edits of them.
#pragma once

#include <absl/strings/str_replace.h>

#include <stdexcept>
#include <string>

#include "model/task.h"
#include "symbolic/traverse.h"

namespace understudy::model {

inline const std::string kPlant = R"(name: pendulum
parameters: {length: 2, g: 9.81}
states:
  - {name: angle, unit: rad, min: -pi, max: pi}
  - {name: rate, initial: 0.25}
controls:
  - {name: torque, min: -1, max: 3}
outputs:
  net: torque - pull
  pull: g/length*sin(angle)
dynamics:
  angle: rate
  rate: net
noise:
  - {rate: 0.1*torque}
)";

inline const std::string kTask = R"(plant: pendulum
duration: 1.5
steps: 30
integrator: euler
parameters: {target: 1, length: 4}
costs:
  - {name: miss, weight: 10, final: (angle - target)^2}
  - {name: effort, running: t*net^2}
constraints: {slow: 2 - rate}
starts:
  - {angle: -0.5}
  - {rate: 1, angle: pi/2}
)";

inline std::string Edited(std::string text, const std::string& from, const std::string& to) {
  if (absl::StrReplaceAll({{from, to}}, &text) == 0) throw std::runtime_error("no '" + from + "' to edit");
  return text;
}

inline absl::StatusOr<Task> Read(const std::string& task, const std::string& plant = kPlant) {
  return ReadTask({"task.yaml", task}, {"plant.yaml", plant});
}

// With every state at 0.5, every control at 2 and the time at 3.
inline double Evaluate(const Plant& plant, symbolic::Expr expr) {
  symbolic::Exprs from = {plant.time};
  symbolic::Exprs to = {3.0};
  const auto bind = [&](symbolic::Expr symbol, double value) {
    from.push_back(symbol);
    to.emplace_back(value);
  };
  for (const Parameter& parameter : plant.parameters) bind(parameter.symbol, parameter.value);
  for (const Signal& state : plant.states) bind(state.symbol, 0.5);
  for (const Signal& control : plant.controls) bind(control.symbol, 2);
  return symbolic::Substitute({&expr, 1}, from, to)[0].value();
}

// Replacing `from` by `to` must give an error that holds `message`.
struct Mistake {
  std::string from, to, message;
};

}  // namespace understudy::model

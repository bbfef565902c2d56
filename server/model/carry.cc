#include "model/carry.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "model/limits.h"
#include "model/overrides.h"
#include "model/scope.h"
#include "model/yaml_file.h"

namespace understudy::model {
namespace {

using Replacements = std::map<std::string, std::string>;

// The replacements by "TERM.final", "TERM.running" or a constraint's name.
absl::StatusOr<Replacements> Resolve(const Replacements& given, const Task& goal, const std::vector<Yaml>& items) {
  Replacements resolved;
  for (const auto& [name, text] : given) {
    const Place place{.key = "--term"};
    std::vector<std::string> keys;
    for (size_t i = 0; i < items.size(); ++i) {
      for (const std::string part : {"final", "running"}) {
        const std::string key = goal.costs[i].name + "." + part;
        if (name == key || (name == goal.costs[i].name && items[i][part].present())) keys.push_back(key);
      }
    }
    if (keys.empty() && std::ranges::count(goal.constraints, name, &Formula::name) > 0) keys = {name};
    if (keys.empty()) {
      return BadInput(place, fmt::format("unknown cost term '{}'{}", name, Alternatives(name, NamesOf(goal.costs))));
    }
    if (keys.size() > 1) {
      return BadInput(place, fmt::format("'{0}' has two parts; replace {0}.final, {0}.running or each", name));
    }
    if (!resolved.emplace(keys[0], text).second) return BadInput(place, fmt::format("'{}' is replaced twice", keys[0]));
  }
  return resolved;
}

absl::Status CarryHorizon(const Task& goal, double scale, Task& task) {
  const Place place{.key = "--time-scale"};
  if (!(scale >= 0.01 && scale <= 100)) return BadInput(place, fmt::format("must be from 0.01 to 100, not {}", scale));
  task.duration = goal.duration * scale;
  task.steps = ScaledSteps(goal.steps, scale);
  task.integrator = goal.integrator;
  if (task.steps <= kMaxSteps) return absl::OkStatus();
  return BadInput(place, fmt::format("it makes {} steps, over the limit of {}", task.steps, kMaxSteps));
}

void CarryParameters(const Task& goal, Task& task, Scope& scope) {
  const auto& all = goal.plant.parameters;
  const auto first_added = all.end() - goal.added_parameters;
  for (auto parameter = all.begin(); parameter != all.end(); ++parameter) {
    const bool taken = scope.names().contains(parameter->name);
    // An override of a parameter that this plant lacks can only be meant for the goal.
    if (parameter < first_added && (taken || !goal.overridden.contains(parameter->name))) continue;
    const symbolic::Expr symbol = task.plant.graph->Parameter();
    scope.Define(parameter->name, symbol);
    task.plant.parameters.push_back({(taken ? "task." : "") + parameter->name, parameter->value, symbol});
    ++task.added_parameters;
  }
}

}  // namespace

int ScaledSteps(int steps, double time_scale) {
  return static_cast<int>(std::lround(steps * std::max(time_scale, 1.0)));
}

absl::StatusOr<Task> CarryGoal(const Source& task_source, const Task& goal, const Source& plant_source,
                               const Correspondence& correspondence) {
  absl::StatusOr<Plant> plant = ReadPlant(plant_source);
  if (!plant.ok()) return plant.status();
  Task task{.file = goal.file, .plant = *std::move(plant)};
  task.starts = InitialState(task.plant).transpose();
  absl::Status status = CarryHorizon(goal, correspondence.time_scale, task);
  if (!status.ok()) return status;
  Scope scope(task.plant);
  scope.Define("t", task.plant.time / correspondence.time_scale);
  CarryParameters(goal, task, scope);

  YamlFile file(task_source);
  const std::vector<Yaml> items = file.root()["costs"].Items(kMaxCosts);
  const absl::StatusOr<Replacements> replacements = Resolve(correspondence.replacements, goal, items);
  if (!replacements.ok()) return replacements.status();
  const auto read = [&](const Yaml& yaml, const std::string& name, const std::string& key) -> Formula {
    const auto replaced = replacements->find(key);
    const bool original = replaced == replacements->end();
    if (original && !yaml.present()) return {name, 0, yaml.place()};
    const Place place = original ? yaml.place() : Place{.key = "--term " + key};
    const auto value = symbolic::ParseExpression(original ? yaml.Text() : replaced->second, scope.names());
    if (!value.ok()) {
      status.Update(
          BadInput(place, fmt::format("on {}, {}{}", task.plant.name, std::string(value.status().message()),
                                      original ? ". Give its counterpart with --term " + key + "=EXPR" : "")));
    }
    return {name, value.value_or(0), place};
  };
  for (size_t i = 0; i < items.size(); ++i) {
    const std::string& name = goal.costs[i].name;
    task.costs.push_back(
        {name, 1, read(items[i]["final"], name, name + ".final"), read(items[i]["running"], name, name + ".running")});
    ForbidControls(items[i]["final"], task.costs.back().final.value, task.plant,
                   fmt::format("on {}, a final cost", task.plant.name));
  }
  for (const Yaml& entry : file.root()["constraints"].Entries(kMaxConstraints)) {
    task.constraints.push_back(read(entry, entry.key(), entry.key()));
  }
  status.Update(file.status());
  if (!status.ok()) return status;
  return task;
}

}  // namespace understudy::model

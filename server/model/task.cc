#include "model/task.h"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/limits.h"
#include "model/overrides.h"
#include "model/scope.h"
#include "model/yaml_file.h"

namespace understudy::model {
namespace {

void CheckKeys(const Yaml& root) {
  if (root["dynamics"].present() && !root["costs"].present()) root.Fail("this is a plant, where a task is expected");
  if (root["rate"].present() && !root["costs"].present()) root.Fail("this is a scene, where a task is expected");
  root.AllowKeys(
      {"plant", "description", "duration", "steps", "integrator", "parameters", "costs", "constraints", "starts"});
}

void ReadHorizon(const Yaml& root, Task& task) {
  task.duration = root.Required("duration").Number();
  if (task.duration <= 0) root["duration"].Fail("must be above zero");
  const double steps = root.Required("steps").Number();
  if (steps < 1 || steps > kMaxSteps || steps != std::round(steps)) {
    return root["steps"].Fail(fmt::format("must be a whole number from 1 to the limit of {}", kMaxSteps));
  }
  task.steps = static_cast<int>(steps);
  // It has no default, because it is part of the problem: the other one gives other plans.
  if (!root["integrator"].present()) root["integrator"].Fail("needs 'integrator: euler' or 'integrator: rk4'");
  task.integrator = root["integrator"].Choice({"euler", "rk4"}) == 0 ? Integrator::kEuler : Integrator::kRk4;
}

// Returns the entries that add a parameter, as opposed to overriding one.
std::vector<Yaml> ReadParameters(const Yaml& map, Task& task, Scope& scope) {
  Plant& plant = task.plant;
  std::vector<Yaml> added;
  for (const Yaml& entry : map.Entries(kMaxParameters)) {
    const auto known = std::ranges::find(plant.parameters, entry.key(), &Parameter::name);
    if (known != plant.parameters.end()) {
      Override(plant, static_cast<int>(known - plant.parameters.begin()), entry.Number());
      task.overridden.insert(entry.key());
      continue;
    }
    const symbolic::Expr symbol = plant.graph->Parameter();
    scope.Declare(entry, entry.key(), "a parameter", symbol);
    plant.parameters.push_back({entry.key(), entry.Number(), symbol});
    added.push_back(entry);
  }
  task.added_parameters = static_cast<int>(added.size());
  return added;
}

// Left alone, a misspelt override would plan for the wrong robot without a word.
void RefuseMisspeltOverride(const Yaml& unused, std::vector<std::string> plant_parameters) {
  // Any two very short names are near each other, so for those only the letter case counts as a slip.
  if (unused.key().size() < 3) {
    std::erase_if(plant_parameters,
                  [&](const std::string& name) { return !absl::EqualsIgnoreCase(name, unused.key()); });
  }
  const std::string nearest = Suggestion(unused.key(), plant_parameters);
  if (nearest.empty()) return;
  unused.Fail(fmt::format("'{}' is not a parameter of the plant, and nothing uses it{}", unused.key(), nearest));
}

void ReadCost(const Yaml& item, Scope& scope, Task& task) {
  item.AllowKeys({"name", "weight", "final", "running"});
  const std::string name = item.Required("name").Label();
  if (std::ranges::count(task.costs, name, &CostTerm::name) > 0) {
    item["name"].Fail(fmt::format("another cost term is already called '{}'", name));
  }
  const auto part = [&](const Yaml& yaml) {
    return yaml.present() ? scope.Read(yaml, name) : Formula{name, 0, item.place()};
  };
  task.costs.push_back({name, 1, part(item["final"]), part(item["running"])});
  if (!item["final"].present() && !item["running"].present()) item.Fail("needs 'final', 'running' or both");
  ForbidControls(item["final"], task.costs.back().final.value, task.plant, "a final cost");
}

void ReadStarts(const Yaml& root, Task& task) {
  const Yaml list = root["starts"];
  std::vector<Yaml> items = list.Items(kMaxStarts);
  if (list.present() && items.empty()) list.Fail("is empty; leave it out to start from the plant's initial state");
  if (items.empty()) items.push_back(list);  // Absent, so it reads as a start that gives no state.
  if (const std::string fault = ResultSizeFault(task, items.size()); !fault.empty()) list.Fail(fault);
  if (!root.ok()) return;

  const std::vector<Signal>& states = task.plant.states;
  const std::vector<std::string> names = NamesOf(states);
  task.starts = Matrix::Constant(std::ssize(items), std::ssize(states), NAN);
  for (int row = 0; row < items.size() && root.ok(); ++row) {
    for (const Yaml& entry : items[row].Entries(kMaxYamlValues)) {
      const int column = static_cast<int>(entry.KeyIndex(names, "state"));
      task.starts(row, column) = entry.Number();
    }
    CompleteStart(task.plant, RowOf(task.starts, row));
    for (int column = 0; column < states.size(); ++column) {
      const std::string fault = RangeFault(states[column], task.starts(row, column));
      if (fault.empty()) continue;
      const Yaml given = items[row][names[column]];
      given.Fail(given.present() ? fault : fault + "; give it a value in every start, or an 'initial' in the plant");
    }
  }
}

absl::StatusOr<Task> Read(const Source& task_source, const Source& plant_source, bool goal_only) {
  absl::StatusOr<Plant> plant = ReadPlant(plant_source);
  if (!plant.ok()) return plant.status();
  Task task{.file = task_source.name, .plant = *std::move(plant)};
  const std::vector<std::string> plant_parameters = NamesOf(task.plant.parameters);
  Scope scope(task.plant);

  YamlFile file(task_source);
  const Yaml root = file.root();
  CheckKeys(root);
  ReadHorizon(root, task);
  const std::vector<Yaml> added = ReadParameters(root["parameters"], task, scope);
  for (const Yaml& item : root.Required("costs").Items(kMaxCosts)) {
    ReadCost(item, scope, task);
    if (!goal_only) task.costs.back().weight = item["weight"].NumberOr(1);
  }
  if (task.costs.empty()) root["costs"].Fail("a task needs at least one cost term");
  for (const Yaml& entry : root["constraints"].Entries(kMaxConstraints)) {
    if (const std::string fault = LabelFault(entry.key()); !fault.empty()) entry.Fail("the name " + fault);
    task.constraints.push_back(scope.Read(entry, entry.key()));
  }
  for (const Yaml& entry : added) {
    if (file.ok() && !scope.IsUsed(entry.key())) RefuseMisspeltOverride(entry, plant_parameters);
  }
  if (goal_only) {
    task.starts = InitialState(task.plant).transpose();
  } else {
    ReadStarts(root, task);
  }
  if (!file.ok()) return file.status();
  return task;
}

}  // namespace

absl::StatusOr<PlantReference> ReadPlantReference(const Source& task) {
  YamlFile file(task);
  CheckKeys(file.root());
  const Yaml plant = file.root()["plant"];
  PlantReference reference{plant.Label(), plant.place()};
  if (!file.ok()) return file.status();
  return reference;
}

absl::StatusOr<Task> ReadTask(const Source& task, const Source& plant) { return Read(task, plant, false); }

absl::StatusOr<Task> ReadGoal(const Source& task, const Source& plant) { return Read(task, plant, true); }

}  // namespace understudy::model

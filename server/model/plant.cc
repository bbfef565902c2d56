#include "model/plant.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/limits.h"
#include "model/links.h"
#include "model/look.h"
#include "model/scope.h"
#include "model/sensors.h"
#include "model/uses.h"
#include "model/yaml_file.h"
#include "symbolic/traverse.h"

namespace understudy::model {
namespace {

// `unlimited` is the infinity on the limit's own side, which the file may also spell out.
double ReadLimit(const Yaml& limit, double unlimited) {
  std::string text = absl::AsciiStrToLower(std::string(limit.Text()));
  std::erase_if(text, [](char c) { return c == '.' || c == '+'; });
  return text == (unlimited < 0 ? "-inf" : "inf") ? unlimited : limit.NumberOr(unlimited);
}

// All but `initial`.
Signal ReadSignal(const Yaml& item, std::string_view kind, Plant& plant, Scope& scope) {
  item.AllowKeys({"name", "unit", "min", "max", "initial", kind == "a state" ? "periodic" : "max_rate"});
  Signal signal{.name = item.Required("name").Label(),
                .unit = item["unit"].Label(),
                .min = ReadLimit(item["min"], -kUnlimited),
                .max = ReadLimit(item["max"], kUnlimited),
                .symbol = plant.graph->Variable(),
                .max_rate = ReadLimit(item["max_rate"], kUnlimited),
                .periodic = ReadPeriodic(item)};
  if (signal.max_rate <= 0) item["max_rate"].Fail("must be above zero");
  scope.Declare(item["name"], signal.name, kind, signal.symbol);
  if (signal.min > signal.max) item["min"].Fail(fmt::format("min {} is above max {}", signal.min, signal.max));
  return signal;
}

void SetInitial(const Yaml& initial, symbolic::Expr value, Signal& signal) {
  signal.initial = value;
  if (!value.is_constant()) return;
  if (const std::string fault = RangeFault(signal, value.value()); !fault.empty()) initial.Fail(fault);
}

void ReadFirstGuess(const Yaml& initial, const Plant& plant, Scope& scope, Signal& control) {
  if (initial.present()) {
    SetInitial(initial, scope.Read(initial, control.name).value, control);
    ForbidControls(initial, control.initial, plant, "a first guess");
  } else if (std::isfinite(control.min) && std::isfinite(control.max)) {
    control.initial = std::midpoint(control.min, control.max);
  } else {
    control.initial = std::clamp(0.0, control.min, control.max);
  }
}

// Builds each output after those that it uses, by a depth-first walk with a stack of its own, since chains may be long.
std::vector<Formula> ReadOutputs(const Yaml& map, Scope& scope) {
  const std::vector<Yaml> entries = map.Entries(kMaxOutputs);
  std::vector<symbolic::Syntax> syntaxes;
  absl::flat_hash_map<std::string_view, size_t> indices;
  for (const Yaml& entry : entries) {
    scope.Declare(entry, entry.key(), "an output");
    indices[entry.key()] = syntaxes.size();
    syntaxes.push_back(Scope::Parse(entry));
  }

  struct Visit {
    size_t output;
    std::vector<std::string_view> unvisited;
  };
  enum class Mark : uint8_t { kNew, kOpen, kBuilt };
  std::vector<Visit> path;
  std::vector<Mark> marks(entries.size());
  const auto visit = [&](size_t output) {
    if (marks[output] == Mark::kOpen) {
      std::string cycle;
      for (auto step = std::ranges::find(path, output, &Visit::output); step != path.end(); ++step) {
        cycle += entries[step->output].key() + " -> ";
      }
      entries[output].Fail(fmt::format("outputs form a cycle: {}{}", cycle, entries[output].key()));
    } else if (marks[output] == Mark::kNew) {
      marks[output] = Mark::kOpen;
      path.push_back({output, syntaxes[output].UsedNames()});
    }
  };

  std::vector<Formula> outputs(entries.size());
  for (size_t first = 0; first < entries.size() && map.ok(); ++first) {
    visit(first);
    while (!path.empty() && map.ok()) {
      auto& [output, unvisited] = path.back();
      if (unvisited.empty()) {
        outputs[output] = scope.Build(entries[output], syntaxes[output], entries[output].key());
        scope.Define(entries[output].key(), outputs[output].value);
        marks[output] = Mark::kBuilt;
        path.pop_back();
      } else {
        const auto used = indices.find(unvisited.back());
        unvisited.pop_back();
        if (used != indices.end()) visit(used->second);
      }
    }
  }
  return outputs;
}

// One formula for each state; zero where the map has none.
std::vector<Formula> ReadByState(const Yaml& map, const std::vector<std::string>& states, Scope& scope) {
  std::vector<Formula> formulas;
  formulas.reserve(states.size());
  for (const std::string& state : states) formulas.push_back({state, 0, map.place()});
  for (const Yaml& entry : map.Entries(kMaxYamlValues)) {
    const size_t state = entry.KeyIndex(states, "state");
    formulas[state] = scope.Read(entry, entry.key());
  }
  return formulas;
}

std::vector<Formula> ReadDynamics(const Yaml& map, const std::vector<std::string>& states, const Links& links,
                                  Scope& scope) {
  std::vector<Formula> rates = ReadByState(map, states, scope);
  for (Formula& rate : rates) {
    const Yaml given = map[rate.name];
    if (const std::optional<Formula> of_joint = links.RateOf(rate.name)) {
      if (given.present()) given.Fail("this state is a joint's, whose time derivative follows from `links`");
      rate = *of_joint;
    } else if (!given.present()) {
      map.Fail(fmt::format("missing the time derivative of the state '{}'", rate.name));
    }
  }
  return rates;
}

Doubt ReadDoubt(const Yaml& map, const std::vector<std::string>& parameters) {
  Doubt doubt;
  for (const Yaml& entry : map.Entries(kMaxParameters)) {
    doubt.values.emplace_back(static_cast<int>(entry.KeyIndex(parameters, "parameter")), entry.Number());
  }
  if (doubt.values.empty()) map.Fail("needs at least one 'parameter: value'");
  return doubt;
}

}  // namespace

void Override(Plant& plant, int parameter, double value) {
  plant.parameters[parameter].value = value;
  for (Doubt& doubt : plant.uncertainty) {
    std::erase_if(doubt.values, [&](const auto& shifted) { return shifted.first == parameter; });
  }
  std::erase_if(plant.uncertainty, [](const Doubt& doubt) { return doubt.values.empty(); });
}

double AtInitialState(const Plant& plant, symbolic::Expr value) {
  symbolic::Exprs symbols;
  symbolic::Exprs values;
  for (const Parameter& parameter : plant.parameters)
    symbols.push_back(parameter.symbol), values.emplace_back(parameter.value);
  for (const Signal& state : plant.states) symbols.push_back(state.symbol), values.push_back(state.initial);
  return symbolic::Substitute({&value, 1}, symbols, values)[0].value();
}

absl::StatusOr<Plant> ReadPlant(const Source& source) {
  YamlFile file(source.name, MergeUses(source));
  const Yaml root = file.root();
  if (root["costs"].present() && !root["states"].present()) root.Fail("this is a task, where a plant is expected");
  if (root["rate"].present() && !root["states"].present()) root.Fail("this is a scene, where a plant is expected");
  root.AllowKeys({"name", "description", "parameters", "states", "controls", "outputs", "dynamics", "noise",
                  "uncertainty", "use", "links", "gravity", "look", "measurements"});
  Plant plant{.name = root.Required("name").Label(),
              .description = std::string(root["description"].Text()),
              .graph = std::make_shared<symbolic::Graph>()};
  plant.time = plant.graph->Variable();
  Scope scope(plant);

  for (const Yaml& entry : root["parameters"].Entries(kMaxParameters)) {
    const symbolic::Expr symbol = plant.graph->Parameter();
    scope.Declare(entry, entry.key(), "a parameter", symbol);
    plant.parameters.push_back({entry.key(), entry.Number(), symbol});
  }
  for (const Yaml& item : root.Required("states").Items(kMaxStates)) {
    Signal& state = plant.states.emplace_back(ReadSignal(item, "a state", plant, scope));
    const Yaml initial = item["initial"];
    const auto like = std::ranges::find(plant.states.begin(), plant.states.end() - 1, initial.Text(), &Signal::name);
    if (&*like != &state) state.starts_as = static_cast<int>(like - plant.states.begin());
    if (initial.present()) SetInitial(initial, state.starts_as < 0 ? initial.Number() : like->initial, state);
  }
  if (plant.states.empty()) root["states"].Fail("a plant needs at least one state");
  const std::vector<Yaml> controls = root["controls"].Items(kMaxControls);
  for (const Yaml& item : controls) plant.controls.push_back(ReadSignal(item, "a control", plant, scope));
  if (!file.ok()) return file.status();

  Links links(root, plant, scope);
  plant.outputs = ReadOutputs(root["outputs"], scope);
  std::ranges::move(links.ReadForces(), std::back_inserter(plant.outputs));
  plant.inverse_dynamics = links.inverse_dynamics();
  for (size_t i = 0; i < controls.size(); ++i) ReadFirstGuess(controls[i]["initial"], plant, scope, plant.controls[i]);

  const std::vector<std::string> states = NamesOf(plant.states);
  plant.dynamics =
      ReadDynamics(root["links"].present() ? root["dynamics"] : root.Required("dynamics"), states, links, scope);
  for (const Yaml& item : root["noise"].Items(kMaxNoises)) plant.noise.push_back(ReadByState(item, states, scope));
  const std::vector<std::string> parameters = NamesOf(plant.parameters);
  for (const Yaml& item : root["uncertainty"].Items(kMaxDoubts)) {
    plant.uncertainty.push_back(ReadDoubt(item, parameters));
  }
  plant.measurements = ReadMeasurements(root["measurements"], plant);
  plant.look = ReadLook(root["look"], scope);
  if (!file.ok()) return file.status();
  return plant;
}

}  // namespace understudy::model

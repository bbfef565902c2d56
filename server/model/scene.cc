#include "model/scene.h"

#include <fmt/format.h>

#include <cmath>

#include "model/limits.h"
#include "model/look.h"
#include "model/scope.h"
#include "model/yaml_file.h"

namespace understudy::model {
namespace {

constexpr double kDefaultTimeLimit = 20;
constexpr double kMaxDeadZone = 0.9;

SceneHeading ReadHeading(const Yaml& root) {
  if (!root["rate"].present()) {
    if (root["dynamics"].present()) root.Fail("this is a plant, where a scene is expected");
    if (root["costs"].present()) root.Fail("this is a task, where a scene is expected");
  }
  root.AllowKeys({"name", "description", "plant", "rate", "body", "limits", "margin", "delay", "model_error", "inputs",
                  "start", "goal", "time_limit", "obstacles", "look", "intervention", "dead_man"});
  return {.name = root.Required("name").Label(),
          .description = std::string(root["description"].Text()),
          .plant = {root["plant"].Label(), root["plant"].place()}};
}

// `meaning` is such as "in seconds".
double NumberWithin(const Yaml& yaml, double fallback, double low, double high, std::string_view meaning) {
  const double number = yaml.NumberOr(fallback);
  if (number < low || number > high) yaml.Fail(fmt::format("must be from {} to {}, {}", low, high, meaning));
  return number;
}

// `what` is such as "a limit".
Formula ReadOfState(const Yaml& yaml, std::string name, std::string_view what, const Plant& plant, Scope& scope) {
  if (yaml.Text().find_first_of("<>=") != std::string_view::npos) {
    yaml.Fail("write a difference, not a comparison: 'a - b' stands for 'a > b'");
  }
  Formula formula = scope.Read(yaml, std::move(name));
  ForbidControls(yaml, formula.value, plant, what);
  return formula;
}

// The list must be as long as the scene's first position.
std::vector<Yaml> Coordinates(const Yaml& list, Scene& scene) {
  std::vector<Yaml> items = list.Items(kMaxDimensions);
  if (scene.dimensions == 0) scene.dimensions = static_cast<int>(items.size());
  if (items.empty()) {
    list.Fail("needs one to three coordinates");
  } else if (items.size() != scene.dimensions) {
    list.Fail(fmt::format("must have as many coordinates as body[0].at, which has {}", scene.dimensions));
  }
  return items;
}

BodyPart ReadBodyPart(const Yaml& item, Scope& scope, Scene& scene) {
  item.AllowKeys({"at", "radius"});
  BodyPart part;
  for (const Yaml& coordinate : Coordinates(item.Required("at"), scene)) {
    part.at.push_back(ReadOfState(coordinate, "at", "a body's position", scene.plant, scope).value);
  }
  part.radius = item.Required("radius").Number();
  if (part.radius < 0) item["radius"].Fail("cannot be negative");
  return part;
}

void ReadLimitsAndMargin(const Yaml& root, Scope& scope, Scene& scene) {
  for (const Yaml& entry : root["limits"].Entries(kMaxSceneLimits)) {
    if (const std::string fault = LabelFault(entry.key()); !fault.empty()) entry.Fail("the name " + fault);
    scene.limits.push_back(ReadOfState(entry, entry.key(), "a limit", scene.plant, scope));
  }
  // It has no default, because only the author knows the unit.
  const bool needed = !scene.body.empty() || !scene.limits.empty();
  const double margin = needed ? root.Required("margin").Number() : root["margin"].NumberOr(1);
  if (needed && margin <= 0) root["margin"].Fail("must be above zero: it is all that absorbs noise and model error");
  scene.margin = needed ? margin : 1;
}

Draw ReadRange(const Yaml& list) {
  const std::vector<Yaml> ends = list.Items(kMaxYamlValues);
  if (ends.size() != 2) {
    list.Fail("a range is two numbers, [low, high]");
    return {};
  }
  const double low = ends[0].Number();
  const double high = ends[1].Number();
  if (low > high) list.Fail(fmt::format("the range's low end, {}, is above its high end, {}", low, high));
  if (!std::isfinite(high - low)) list.Fail("the range is too wide");
  return {low, high - low};
}

void ReadSceneStart(const Yaml& map, Scene& scene) {
  const std::vector<Signal>& states = scene.plant.states;
  const std::vector<std::string> names = NamesOf(states);
  for (const Signal& state : states) scene.start.push_back({state.initial});
  for (const Yaml& entry : map.Entries(kMaxYamlValues)) {
    const size_t state = entry.KeyIndex(names, "state");
    scene.start[state] = entry.is_list() ? ReadRange(entry) : Draw{entry.Number()};
    for (const Yaml& end : entry.is_list() ? entry.Items(2) : std::vector{entry}) {
      if (const std::string fault = RangeFault(states[state], end.Number()); !fault.empty()) end.Fail(fault);
    }
  }
  for (size_t i = 0; i < states.size(); ++i) {
    const std::string fault = RangeFault(states[i], scene.start[i].base.value());
    if (!fault.empty()) map.Fail(fault + "; give it a value in 'start', or an 'initial' in the plant");
  }
}

ObstacleRule ReadObstacle(const Yaml& item, Scope& scope, Scene& scene) {
  item.AllowKeys({"at", "velocity", "radius", "every"});
  const auto draw = [&](const Yaml& yaml) {
    return yaml.is_list() ? ReadRange(yaml) : Draw{ReadOfState(yaml, "", "an obstacle", scene.plant, scope).value};
  };
  const auto draws = [&](const Yaml& list) {
    std::vector<Draw> vector;
    for (const Yaml& coordinate : Coordinates(list, scene)) vector.push_back(draw(coordinate));
    return vector;
  };
  ObstacleRule rule{
      .at = draws(item.Required("at")),
      .velocity = item["velocity"].present() ? draws(item["velocity"]) : std::vector<Draw>(scene.dimensions),
      .radius = draw(item.Required("radius")),
      .every = item["every"].NumberOr(kUnlimited)};
  if (rule.radius.base.is_constant() && rule.radius.base.value() < 0) item["radius"].Fail("cannot be negative");
  if (item.ok() && rule.every < 1 / scene.rate) {
    item["every"].Fail(fmt::format("must be at least one tick, {} seconds", 1 / scene.rate));
  }
  return rule;
}

Intervention ReadIntervention(const Yaml& map, const Scene& scene) {
  map.AllowKeys({"by", "speed", "jerk"});
  const auto bound = [&](const Yaml& yaml) {
    const double number = yaml.NumberOr(kUnlimited);
    if (number <= 0) yaml.Fail("must be above zero");
    if (yaml.present() && scene.body.empty()) yaml.Fail("bounds how the body moves, but the scene has no 'body'");
    return number;
  };
  return {.nearest = map["by"].present() && map["by"].Choice({"switching", "nearest"}) == 1,
          .speed = bound(map["speed"]),
          .jerk = bound(map["jerk"])};
}

// Must come last, since from here on the axes hide any of the plant's names that they share.
Inputs ReadInputs(const Yaml& map, const Plant& plant, Scope& scope) {
  map.AllowKeys({"dead_zone", "controls"});
  Inputs inputs{.dead_zone =
                    NumberWithin(map["dead_zone"], kDefaultDeadZone, 0, kMaxDeadZone, "a share of an axis's travel")};
  for (const std::string_view axis : kAxisNames) {
    scope.Define(std::string(axis), inputs.axes.emplace_back(plant.graph->Variable()));
  }
  const Yaml controls = map.Required("controls");
  const std::vector<std::string> names = NamesOf(plant.controls);
  for (const Yaml& entry : controls.Entries(kMaxYamlValues)) entry.KeyIndex(names, "control");
  for (const std::string& name : names) {
    inputs.controls.push_back(ReadOfState(controls.Required(name), name, "an input", plant, scope));
  }
  return inputs;
}

}  // namespace

absl::StatusOr<SceneHeading> ReadSceneHeading(const Source& scene) {
  YamlFile file(scene);
  SceneHeading heading = ReadHeading(file.root());
  if (!file.ok()) return file.status();
  return heading;
}

absl::StatusOr<Scene> ReadScene(const Source& scene_source, const Source& plant_source) {
  absl::StatusOr<Plant> plant = ReadPlant(plant_source);
  if (!plant.ok()) return plant.status();
  YamlFile file(scene_source);
  const Yaml root = file.root();
  const SceneHeading heading = ReadHeading(root);
  Scene scene{.name = heading.name,
              .description = heading.description,
              .file = scene_source.name,
              .plant = *std::move(plant),
              .text = scene_source.text,
              .plant_text = plant_source.text};
  Scope scope(scene.plant);

  scene.rate = NumberWithin(root.Required("rate"), 0, kMinRate, kMaxRate, "in ticks a second");
  for (const Yaml& item : root["body"].Items(kMaxBodyParts)) scene.body.push_back(ReadBodyPart(item, scope, scene));
  ReadLimitsAndMargin(root, scope, scene);
  scene.delay = NumberWithin(root["delay"], 0, 0, kMaxDelay, "in seconds");
  scene.model_error = NumberWithin(root["model_error"], 0, 0, kMaxModelError, "a share such as 0.05 for 5%");
  ReadSceneStart(root["start"], scene);
  if (root["goal"].present()) scene.goal = ReadOfState(root["goal"], "goal", "the goal", scene.plant, scope);
  if (!file.ok()) return file.status();

  scene.time_limit = NumberWithin(root["time_limit"], kDefaultTimeLimit, 1 / scene.rate, kMaxTimeLimit, "in seconds");
  for (const Yaml& item : root["obstacles"].Items(kMaxObstacles)) {
    if (scene.body.empty()) root["obstacles"].Fail("nothing can hit an obstacle until the scene has a 'body'");
    scene.obstacles.push_back(ReadObstacle(item, scope, scene));
  }
  if (root["intervention"].present()) scene.intervention = ReadIntervention(root["intervention"], scene);
  if (const Yaml dead_man = root["dead_man"]; dead_man.present()) {
    scene.dead_man = dead_man.Choice({"brake", "evade"}) == 0 ? DeadMan::kBrake : DeadMan::kEvade;
  }
  scene.look = ReadLook(root["look"], scope);
  if (root["inputs"].present()) scene.inputs = ReadInputs(root["inputs"], scene.plant, scope);
  if (!file.ok()) return file.status();
  return scene;
}

}  // namespace understudy::model

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "model/limits.h"
#include "model/samples.h"
#include "support/files.h"

namespace understudy::model {
namespace {

using ::testing::HasSubstr;
using testing::Unwrap;

absl::StatusOr<Plant> PlantOf(const std::string& text) { return ReadPlant({"plant.yaml", text}); }
std::string Error(const std::string& text) { return std::string(PlantOf(text).status().message()); }

TEST(Plant, HoldsWhatTheFileSays) {
  const Plant plant = Unwrap(PlantOf(kPlant));
  EXPECT_EQ(plant.name, "pendulum");
  EXPECT_EQ(plant.states[0].unit, "rad");
  EXPECT_EQ(plant.states[0].min, -std::numbers::pi);
  EXPECT_EQ(plant.states[1].max, kUnlimited);
  EXPECT_TRUE(plant.states[1].initial.Is(0.25));
  EXPECT_EQ(plant.outputs[0].name, "net");
  EXPECT_DOUBLE_EQ(Evaluate(plant, plant.dynamics[1].value), 2 - 9.81 / 2 * std::sin(0.5));
  EXPECT_EQ(ToString(plant.dynamics[1].place), "plant.yaml:13: dynamics.rate");
  EXPECT_TRUE(plant.noise[0][0].value.Is(0));
  EXPECT_DOUBLE_EQ(Evaluate(plant, plant.noise[0][1].value), 0.2);
}

TEST(Plant, FirstGuessIsGivenOrMidRangeOrNearestToZero) {
  const auto guess = [](const std::string& keys) {
    const Plant plant = Unwrap(PlantOf(Edited(kPlant, "min: -1, max: 3", keys)));
    return Evaluate(plant, plant.controls[0].initial);
  };
  EXPECT_EQ(guess("min: -1, max: 3"), 1);
  EXPECT_EQ(guess("min: -.inf, max: null"), 0);
  EXPECT_EQ(guess("min: 2, max: Inf"), 2);
  EXPECT_DOUBLE_EQ(guess("initial: pull + t"), 9.81 / 2 * std::sin(0.5) + 3);
}

TEST(Plant, NamesThatYamlTakesForBooleansAreNames) {
  const Plant plant = Unwrap(PlantOf("name: no\nstates: [{name: y}, {name: on}]\ndynamics: {y: on, on: -y}"));
  EXPECT_EQ(plant.name, "no");
  EXPECT_TRUE(plant.dynamics[0].value.SameAs(plant.states[1].symbol));
  EXPECT_TRUE(plant.controls.empty());
}

TEST(Plant, MistakesNameTheirFileLineKeyAndCause) {
  const std::vector<Mistake> mistakes = {
      {"dynamics:", "dynamic:", "plant.yaml:11: dynamic: unknown key 'dynamic'; did you mean 'dynamics'?"},
      {"unit: rad", "units: rad", "plant.yaml:4: states[0].units: unknown key 'units'; did you mean 'unit'?"},
      {"name: pendulum\n", "", "plant.yaml:1: missing key 'name'"},
      {"g/length", "g/lenght", ":10: outputs.pull: unknown name 'lenght' at column 3; did you mean 'length'?"},
      {"sin(angle)", "net", "plant.yaml:9: outputs.net: outputs form a cycle: net -> pull -> net"},
      {"  rate: net\n", "", "plant.yaml:11: dynamics: missing the time derivative of the state 'rate'"},
      {"rate: net", "rate:", "plant.yaml:13: dynamics.rate: needs an expression"},
      {"rate: net", "Rate: net", "dynamics.Rate: unknown state 'Rate'; did you mean 'rate'?"},
      {"{rate: 0.1", "{torque: 0.1", "noise[0].torque: unknown state 'torque'; choose from angle, rate"},
      {"name: torque", "name: g", ":7: controls[0].name: the name 'g' already stands for a parameter"},
      {"g: 9.81", "t: 1", "parameters.t: the name 't' already stands for the time"},
      {"g: 9.81", "pi: 3", "the name 'pi' already stands for"},
      {"g: 9.81", "trial: 3", "the name 'trial' already stands for"},
      {"g: 9.81", "null: 3", "the name 'null' already stands for"},
      {"name: torque", "name: my-torque", "'my-torque' cannot be a name"},
      {"g: 9.81", "g: .nan", "parameters.g: must be a finite number"},
      {"g: 9.81", "g: 2*length", "parameters.g: must be a number, or arithmetic on numbers and pi"},
      {"g: 9.81", "g: 9.81 m/s^2", "leave units out"},
      {"min: -1,", "min: 4,", "controls[0].min: min 4 is above max 3"},
      {"min: -1,", "min: inf,", "controls[0].min: must be a finite number"},
      {"max: 3", "max: 3, initial: 5", "controls[0].initial: 'torque' is 5, above its max of 3"},
      {"max: 3", "initial: net", "a first guess cannot use the control 'torque'"},
      {"max: pi", "max: pi, initial: 4", "states[0].initial: 'angle' is 4, above its max"},
      {"{name: rate, initial: 0.25}", "rate", "states[1]: expected a map of 'key: value' pairs"},
      {"name: pendulum", R"(name: "a\e[2J")", "name: must be one line, without control characters"},
      {"max: 3", "max: 3, max_rate: 0", "controls[0].max_rate: must be above zero"},
      {"max: 3", "max: 3, periodic: true", "controls[0].periodic: unknown key"},
      {"max: pi", "max: pi, periodic: true", "states[0].periodic: an angle that wraps cannot have a min or a max"},
      {"dynamics:", "measurements: [{name: angel, noise: 1}]\ndynamics:", "no state or output; did you mean 'angle'?"},
      {"dynamics:", "measurements: [{name: net}]\ndynamics:", "measurements[0]: missing key 'noise'"},
      {"dynamics:", "measurements: [{name: net, noise: 0}]\ndynamics:", "measurements[0].noise: must be above zero"},
      {"dynamics:", "measurements: [{name: angle, unit: deg, noise: 1}]\ndynamics:", "measured in its own unit"},
      {"dynamics:", "measurements: [{name: net, noise: 1}, {name: net, noise: 2}]\ndynamics:", "is measured twice"},
      {kPlant, kTask, "this is a task, where a plant is expected"}};
  for (const auto& [from, to, message] : mistakes) EXPECT_THAT(Error(Edited(kPlant, from, to)), HasSubstr(message));
}

TEST(Plant, TakesTheLongestChainOfOutputsInReverseOrder) {
  std::string text = "name: chain\nstates: [{name: x}]\ndynamics: {x: o1}\noutputs:\n";
  for (size_t i = 1; i < kMaxOutputs; ++i) text += fmt::format("  o{}: o{} + 1\n", i, i + 1);
  const Plant plant = Unwrap(PlantOf(text + fmt::format("  o{}: x\n", kMaxOutputs)));
  EXPECT_EQ(Evaluate(plant, plant.dynamics[0].value), 0.5 + kMaxOutputs - 1);
}

TEST(Plant, BoundsStatesAndTheGraph) {
  const auto with_states = [](size_t count) {
    std::string states = "name: many\nstates:\n";
    std::string dynamics = "dynamics:\n";
    for (size_t i = 0; i < count; ++i) {
      states += fmt::format("  - name: x{}\n", i);
      dynamics += fmt::format("  x{}: 1\n", i);
    }
    return states + dynamics;
  };
  EXPECT_EQ(Unwrap(PlantOf(with_states(64))).states.size(), 64);
  EXPECT_THAT(Error(with_states(kMaxStates + 1)), HasSubstr("states: has 65 entries, over the limit of 64"));

  std::string sum = "net";
  for (int i = 0; i < kMaxGraphNodes; ++i) sum += "+g";
  EXPECT_THAT(Error(Edited(kPlant, "rate: net", "rate: " + sum)), HasSubstr("dynamics.rate: the equations are over"));
}

}  // namespace
}  // namespace understudy::model

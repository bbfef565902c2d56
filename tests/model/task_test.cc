#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "model/overrides.h"
#include "model/samples.h"
#include "support/files.h"

namespace understudy::model {
namespace {

using ::testing::HasSubstr;
using testing::Unwrap;

std::string Message(const absl::Status& status) { return std::string(status.message()); }

const std::string kWithoutStarts = kTask.substr(0, kTask.find("starts:"));

TEST(Task, HoldsWhatTheFileSays) {
  const Task task = Unwrap(Read(kTask));
  EXPECT_EQ(task.duration, 1.5);
  EXPECT_EQ(task.steps, 30);
  EXPECT_EQ(task.integrator, Integrator::kEuler);
  EXPECT_EQ(task.costs[0].weight, 10);
  EXPECT_EQ(task.costs[1].weight, 1);
  EXPECT_TRUE(task.costs[0].running.value.Is(0));
  EXPECT_EQ(Evaluate(task.plant, task.costs[0].final.value), 0.25);
  EXPECT_DOUBLE_EQ(Evaluate(task.plant, task.costs[1].running.value), 3 * std::pow(2 - 9.81 / 4 * std::sin(0.5), 2));
  EXPECT_EQ(Evaluate(task.plant, task.constraints[0].value), 1.5);
  EXPECT_EQ(task.starts, (Matrix{{-0.5, 0.25}, {std::numbers::pi / 2, 1}}));
}

TEST(Task, TakesNoStartsAndCapitals) {
  EXPECT_EQ(Unwrap(Read(kWithoutStarts)).starts, (Matrix{{0, 0.25}}));
  EXPECT_EQ(Unwrap(Read(Edited(kTask, "euler", "RK4"))).integrator, Integrator::kRk4);
}

TEST(Task, TellsWhichPlantItNames) {
  const PlantReference reference = Unwrap(ReadPlantReference({"task.yaml", "\n" + kTask}));
  EXPECT_EQ(reference.name, "pendulum");
  EXPECT_EQ(ToString(reference.place), "task.yaml:2: plant");
  EXPECT_EQ(Unwrap(ReadPlantReference({"task.yaml", Edited(kTask, "plant: pendulum\n", "")})).name, "");
  EXPECT_THAT(Message(ReadPlantReference({"", Edited(kTask, "plant:", "plnt:")}).status()), HasSubstr("mean 'plant'?"));
}

TEST(Task, MistakesNameTheirFileLineKeyAndCause) {
  const std::vector<Mistake> mistakes = {
      {"steps: 30", "step: 30", "task.yaml:3: step: unknown key 'step'; did you mean 'steps'?"},
      {"steps: 30", "steps: 2.5", "task.yaml:3: steps: must be a whole number"},
      {"steps: 30", "steps: 1e12", "to the limit of 100000"},
      {"duration: 1.5", "duration: 0", "task.yaml:2: duration: must be above zero"},
      {"integrator: euler", "", "task.yaml:1: needs 'integrator: euler' or 'integrator: rk4'"},
      {"euler", "eular", "integrator: unknown value 'eular'; did you mean 'euler'?"},
      {"length: 4", "lenght: 4",
       "parameters.lenght: 'lenght' is not a parameter of the plant, and nothing uses it; did you mean 'length'?"},
      {"length: 4", "G: 4", "did you mean 'g'?"},
      {"length: 4", "rate: 4", "the name 'rate' already stands for a state"},
      {"angle - target", "net", ":7: costs[0].final: a final cost cannot use the control 'torque'"},
      {"name: effort", "name: miss", "costs[1].name: another cost term is already called 'miss'"},
      {", running: t*net^2", "", "task.yaml:8: costs[1]: needs 'final', 'running' or both"},
      {"2 - rate", "rate <= 2", "constraints.slow: unexpected \"<\" at column 6"},
      {"angle: -0.5", "angel: -0.5", "task.yaml:11: starts[0].angel: unknown state 'angel'; did you mean 'angle'?"},
      {"pi/2", "4", "task.yaml:12: starts[1].angle: 'angle' is 4, above its max"},
      {"angle: -0.5", "angle: ", "starts[0].angle: needs a number"},
      {kTask, kWithoutStarts + "starts: []", "starts: is empty"},
      {kTask, kPlant, "this is a plant, where a task is expected"}};
  for (const auto& [from, to, message] : mistakes) {
    EXPECT_THAT(Message(Read(Edited(kTask, from, to)).status()), HasSubstr(message));
  }
  EXPECT_TRUE(Read(Edited(kTask, "length: 4", "spare: 4, k: 1")).ok());
}

TEST(Task, AStateLeftOutMustStillBeWithinItsLimits) {
  EXPECT_THAT(Message(Read(kWithoutStarts, Edited(kPlant, "min: -pi", "min: 1")).status()),
              HasSubstr("'angle' is 0, below its min of 1; give it a value"));
}

TEST(Task, BoundsTheSizeOfItsResult) {
  std::string many = kWithoutStarts + "starts:\n";
  for (int i = 0; i < 10'000; ++i) many += "- {angle: 1}\n";
  EXPECT_EQ(Unwrap(Read(many)).starts.rows(), 10'000);
  EXPECT_EQ(Unwrap(Read(Edited(kTask, "steps: 30", "steps: 1e4"))).steps, 10'000);
  EXPECT_THAT(Message(Read(Edited(many, "steps: 30", "steps: 1e4")).status()),
              HasSubstr("starts: the result, 10000 starts by 10001 times by 7 "));
}

TEST(Overrides, ChangeWhatTheyName) {
  Task task = Unwrap(Read(kTask));
  ASSERT_TRUE(SetWeights(task, {{"effort", 3}}).ok());
  ASSERT_TRUE(SetParameters(task.plant, {{"target", 2.5}}).ok());
  ASSERT_TRUE(SetStarts(task, std::vector<NamedValues>{{{"angle", 1}}}).ok());
  EXPECT_EQ(task.costs[0].weight, 10);
  EXPECT_EQ(task.costs[1].weight, 3);
  EXPECT_EQ(Evaluate(task.plant, task.costs[0].final.value), 4);
  EXPECT_EQ(task.starts, (Matrix{{1, 0.25}}));
}

TEST(Overrides, AreCheckedAndThenChangeNothing) {
  Task task = Unwrap(Read(kTask));
  EXPECT_EQ(Message(SetWeights(task, {{"effort", 3}, {"mis", 1}})),
            "weights: unknown cost term 'mis'; did you mean 'miss'?");
  EXPECT_EQ(Message(SetParameters(task.plant, {{"g", NAN}})), "parameters: 'g' must be a finite number");
  EXPECT_THAT(Message(SetStarts(task, Matrix{{0, 0}, {4, 0}})), HasSubstr("starts[1]: 'angle' is 4, above"));
  EXPECT_THAT(Message(SetStarts(task, Matrix{{0, NAN}})), HasSubstr("'rate' must be a finite number"));
  EXPECT_THAT(Message(SetStarts(task, Matrix{{0, 0, 0}})), HasSubstr("has 3 columns"));
  EXPECT_THAT(Message(SetStarts(task, Matrix(0, 2))), HasSubstr("from 1 to"));
  EXPECT_EQ(task.costs[1].weight, 1);
  EXPECT_EQ(task.starts(0, 0), -0.5);
}

}  // namespace
}  // namespace understudy::model

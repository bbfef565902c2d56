#include "model/scene.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "model/samples.h"
#include "model/seeded.h"
#include "support/files.h"

namespace understudy::model {
namespace {

using ::testing::HasSubstr;
using testing::Unwrap;

const std::string kScene = R"(name: swing
plant: pendulum
rate: 50
body: [{at: [length*angle, rate], radius: 0.25}]
limits: {slow: 2 - rate}
margin: 0.1
delay: 0.02
model_error: 0.05
start: {angle: [-1, pi/2]}
goal: angle - 3
time_limit: 5
obstacles:
  - {at: [[1, 3], 4*rate], velocity: [-1, 0], radius: [0.5, 0.75], every: 2}
  - {at: [0, 9], radius: 1}
inputs: {dead_zone: 0.2, controls: {torque: 2*left_y - rate}}
look: [{line: [[0, 0], [0, -1]], width: 0.1, colour: "#aaBB00", at: [1, rate], scale: length}]
)";

absl::StatusOr<Scene> ReadSwing(const std::string& text) {
  return ReadScene({"scene.yaml", text}, {"plant.yaml", kPlant});
}

TEST(Scene, HoldsWhatTheFileSays) {
  const Scene scene = Unwrap(ReadSwing(kScene));
  const auto at = [&](symbolic::Expr expr) { return Evaluate(scene.plant, expr); };
  const auto ends = [&](const Draw& draw) { return std::pair(at(draw.base), at(draw.base) + draw.width); };
  EXPECT_EQ(std::tie(scene.name, scene.dimensions), std::tuple("swing", 2));
  EXPECT_EQ(std::tie(scene.rate, scene.margin, scene.delay, scene.model_error, scene.time_limit),
            std::tuple(50, 0.1, 0.02, 0.05, 5));
  EXPECT_EQ(at(scene.body[0].at[0]), 1);
  EXPECT_EQ(scene.body[0].radius, 0.25);
  EXPECT_EQ(at(scene.limits[0].value), 1.5);
  EXPECT_EQ(at(scene.goal.value_or(Formula()).value), -2.5);
  EXPECT_DOUBLE_EQ(ends(scene.start[0]).second, std::numbers::pi / 2);
  EXPECT_EQ(ends(scene.start[1]), std::pair(0.25, 0.25));  // The plant's `initial`.
  EXPECT_EQ(ends(scene.obstacles[0].at[0]), std::pair(1.0, 3.0));
  EXPECT_EQ(ends(scene.obstacles[0].at[1]), std::pair(2.0, 2.0));
  EXPECT_EQ(ends(scene.obstacles[0].radius), std::pair(0.5, 0.75));
  EXPECT_EQ(scene.obstacles[0].every, 2);
  EXPECT_EQ(ends(scene.obstacles[1].velocity.at(1)), std::pair(0.0, 0.0));
  EXPECT_EQ(scene.obstacles[1].every, kUnlimited);

  const Shape& shape = scene.look.at(0);
  EXPECT_EQ(std::tie(shape.kind, shape.points, shape.width, shape.colour),
            std::tuple(Shape::Kind::kLine, std::vector<double>{0, 0, 0, -1}, 0.1, "#aaBB00"));
  EXPECT_EQ(std::tuple(at(shape.pose[0]), at(shape.pose[1]), at(shape.pose[2]), at(shape.pose[3])),
            std::tuple(1, 0.5, 0, 2));

  const Inputs inputs = scene.inputs.value_or(Inputs());
  const symbolic::Exprs pushed = {0, 0.75, 0, 0, 0, 0};
  EXPECT_EQ(inputs.dead_zone, 0.2);
  EXPECT_EQ(at(symbolic::Substitute({&inputs.controls.at(0).value, 1}, inputs.axes, pushed)[0]), 1);
}

TEST(Scene, NeedsOnlyANameAndARate) {
  const Scene scene = Unwrap(ReadSwing("name: bare\nrate: 2000"));
  EXPECT_EQ(std::tie(scene.dimensions, scene.margin, scene.delay, scene.time_limit), std::tuple(0, 1, 0, 20));
  EXPECT_FALSE(scene.goal || scene.inputs);
  EXPECT_EQ(ToString(Unwrap(ReadSceneHeading({"scene.yaml", kScene})).plant.place), "scene.yaml:2: plant");
}

TEST(Scene, NamesThePlaceAndCauseOfAMistake) {
  std::string crowd;
  for (int i = 0; i < 256; ++i) crowd += "  - {at: [0, 9], radius: 1}\n";
  const std::vector<Mistake> mistakes = {
      {"rate: 50", "rate: 2001", "scene.yaml:3: rate: must be from 1 to 2000"},
      {"rate: 50\n", "", "missing key 'rate'"},
      {"margin: 0.1\n", "", "missing key 'margin'"},
      {"margin: 0.1", "margin: 0", "margin: must be above zero"},
      {"delay: 0.02", "intervention: {jerk: 0}", "intervention.jerk: must be above zero"},
      {"delay: 0.02", "intervention: {by: neerest}", "did you mean 'nearest'?"},
      {"delay: 0.02", "dead_man: true", "dead_man: unknown value 'true'; choose from brake, evade"},
      {"margin:", "margn:", "did you mean 'margin'?"},
      {"0.05", "5", "model_error: must be from 0 to 0.5, a share such as 0.05 for 5%"},
      {"0.02", "20", "delay: must be from 0 to 2, in seconds"},
      {"time_limit: 5", "time_limit: 0", "time_limit: must be from 0.02"},
      {"2 - rate}", "rate < 2}", "limits.slow: write a difference, not a comparison"},
      {"2 - rate}", "2 - net}", "a limit cannot use the control 'torque'"},
      {"angle - 3", "angel - 3", "scene.yaml:10: goal: unknown name 'angel'"},
      {"length*angle, rate", "1, 2, 3, 4", "body[0].at: has 4 entries, over the limit of 3"},
      {"radius: 0.25", "radius: -1", "body[0].radius: cannot be negative"},
      {"[0, 9]", "[0, 9, 1]", "obstacles[1].at: must have as many coordinates as body[0].at, which has 2"},
      {"[1, 3]", "[3, 1]", "obstacles[0].at[0]: the range's low end, 3, is above its high end, 1"},
      {"[1, 3]", "[1, 2, 3]", "a range is two numbers"},
      {"[0.5, 0.75]", "[-0.5, 0.75]", "obstacles[0].radius: cannot be negative"},
      {"every: 2", "every: 0", "every: must be at least one tick"},
      {"obstacles:\n", "obstacles:\n" + crowd, "has 258 entries, over the limit of 256"},
      {"body:", "# body:", "until the scene has a 'body'"},
      {"pi/2]", "4]", "start.angle[1]: 'angle' is 4, above its max"},
      {"{angle: [", "{angel: [", "unknown state 'angel'; did you mean 'angle'?"},
      {"left_y", "lefty", "did you mean 'left_y'?"},
      {"torque: 2", "force: 2", "unknown control 'force'"},
      {"torque: 2*left_y - rate", "", "inputs.controls: missing key 'torque'"},
      {"angle - 3", "left_y", "goal: unknown name 'left_y'"},
      {"line:", "polygon:", "scene.yaml:16: look[0].polygon: needs at least 3 points"},
      {"line: [[0, 0], [0, -1]], ", "", "look[0]: needs exactly one of polygon, line, circle, flame"},
      {"[0, -1]]", "[0]]", "look[0].line[1]: a point is two coordinates"},
      {"width: 0.1, ", "", "missing key 'width'"},
      {"#aaBB00", "url(x)", "look[0].colour: write a colour as"},
      {kScene, kPlant, "this is a plant, where a scene is expected"},
      {kScene, kTask, "this is a task, where a scene is expected"}};
  for (const auto& [from, to, message] : mistakes) {
    EXPECT_THAT(ReadSwing(Edited(kScene, from, to)).status().ToString(), HasSubstr(message));
  }
}

TEST(Scene, ADamagedFileIsReadWholeOrRefusedWithItsPlace) {
  const std::vector<std::string> parts = {"", ",", ":", " ", "\n", "{", "}", "[", "]", "-", "#", "null", "0", "1e308"};
  testing::CheckProperty([&] {
    std::string text = kScene;
    for (int edits = testing::Below(3); edits >= 0; --edits) {
      const int position = testing::Below(std::ssize(text));
      const int length = testing::Below(8);
      text.replace(position, length, parts[testing::Below(std::ssize(parts))]);
    }
    RC_LOG() << text;
    const absl::StatusOr<Scene> scene = ReadSwing(text);
    if (!scene.ok()) {
      RC_ASSERT(PlaceOf(scene.status()).value_or(Place()).line > 0);
      return;
    }
    RC_ASSERT(scene->rate > 0 && scene->margin > 0 && scene->start.size() == 2U);
    for (const Draw& draw : scene->start) RC_ASSERT(draw.base.is_constant() && draw.width >= 0);
    for (const ObstacleRule& rule : scene->obstacles) {
      RC_ASSERT(std::ssize(rule.at) == scene->dimensions && std::ssize(rule.velocity) == scene->dimensions);
    }
  });
}

}  // namespace
}  // namespace understudy::model

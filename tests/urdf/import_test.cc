#include "urdf/import.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "model/scope.h"
#include "planning/step_derivatives.h"
#include "support/files.h"
#include "support/tasks.h"
#include "support/values.h"
#include "symbolic/derivatives.h"
#include "symbolic/tape.h"
#include "symbolic/traverse.h"

namespace understudy::urdf {
namespace {

using ::testing::HasSubstr;
using testing::Unwrap;
using testing::ValuesOf;

// A cart with a pole whose hinge is turned every way but ends up along y, and a second pole geared to the first.
constexpr char kCart[] = R"(<robot name="cart">
  <link name="rail"/>
  <link name="cart"><inertial><mass value="2"/><inertia ixx="1" iyy="1" izz="1"/></inertial></link>
  <link name="pole"><visual/>
    <inertial><origin xyz="0 0.5 0" rpy="0 1.5707963267948966 0"/><mass value="0.3"/>
      <inertia ixx="0.04" iyy="0.03" izz="0.02"/></inertial></link>
  <link name="gear"><inertial><mass value="0"/><inertia ixx="0.1" iyy="0.1" izz="0.1"/></inertial></link>
  <joint name="x" type="prismatic"><parent link="rail"/><child link="cart"/>
    <limit lower="1" upper="3" effort="20" velocity="0"/><dynamics damping="0.7" friction="0.2"/></joint>
  <joint name="pole-angle" type="continuous"><parent link="cart"/><child link="pole"/>
    <origin rpy="1.5707963267948966 0 0"/><axis xyz="0 0 -2"/><limit effort="5"/></joint>
  <joint name="follower" type="continuous"><parent link="cart"/><child link="gear"/><axis xyz="0.6 0 0.8"/>
    <mimic joint="pole-angle" multiplier="-2" offset="0.1"/></joint>
</robot>)";

model::Plant PlantOf(const std::string& urdf, const Options& options = {}) {
  return Unwrap(model::ReadPlant(Unwrap(Import({"robot.urdf", urdf}, options)).file));
}

// Lagrange's equations, with the pole upright at 0 and leaning towards +x.
TEST(Import, GivesTheEquationsOfACartWithAGearedPole) {
  const model::Plant plant = PlantOf(kCart);
  EXPECT_THAT(model::NamesOf(plant.states), ::testing::ElementsAre("x", "pole_angle", "x_rate", "pole_angle_rate"));
  EXPECT_EQ(plant.states[0].initial.value(), 2);
  const double a = 0.7, v = -0.4, w = 1.3, push = 3, torque = -0.6;
  const auto values = ValuesOf(plant, {{"x", 1.5},
                                       {"pole_angle", a},
                                       {"x_rate", v},
                                       {"pole_angle_rate", w},
                                       {"x_torque", push},
                                       {"pole_angle_torque", torque}});
  const double m11 = 2.3, m12 = 0.15 * std::cos(a), m22 = 0.04 + 0.075 + (4 * 0.1);
  const double r1 = push - (0.7 * v) - (0.2 * std::tanh(v / 0.05)) + (0.15 * std::sin(a) * w * w);
  const double r2 = torque + (0.15 * 9.81 * std::sin(a));
  const double det = (m11 * m22) - (m12 * m12);
  EXPECT_NEAR(values.at("d/dt x_rate"), ((m22 * r1) - (m12 * r2)) / det, 1e-12);
  EXPECT_NEAR(values.at("d/dt pole_angle_rate"), ((m11 * r2) - (m12 * r1)) / det, 1e-12);
  EXPECT_NEAR(values.at("pole_angle_gravity"), -0.15 * 9.81 * std::sin(a), 1e-12);
  EXPECT_NEAR(values.at("follower"), 0.1 - (2 * a), 1e-12);
  EXPECT_EQ(values.at("pole_x"), 1.5);
  EXPECT_EQ(values.at("pole_vx"), v);
}

TEST(Import, GivesTheTipOfAPlanarArm) {
  const auto values = ValuesOf(PlantOf(testing::RepositoryFile("examples/urdf/desk-arm.urdf").text),
                               {{"shoulder", 0.3}, {"elbow", 0.9}, {"wrist", -0.5}, {"elbow_rate", 2}});
  EXPECT_NEAR(values.at("tip_y"), (0.28 * std::sin(0.3)) + (0.24 * std::sin(1.2)) + (0.14 * std::sin(0.7)), 1e-14);
  EXPECT_NEAR(values.at("tip_vx"), -2 * ((0.24 * std::sin(1.2)) + (0.14 * std::sin(0.7))), 1e-14);
  EXPECT_EQ(values.at("tip_z"), 0.2);
}

TEST(Import, SaysWhatItIgnoredOrChanged) {
  const std::vector<std::string> notes = Unwrap(Import({"robot.urdf", kCart})).notes;
  for (const char* part : {"Ignored: <visual>.", "pole-angle to pole_angle", "velocity limit is zero or missing"}) {
    EXPECT_THAT(notes, ::testing::Contains(HasSubstr(part)));
  }
}

TEST(Import, EveryActuatorsFirstGuessHoldsAgainstGravity) {
  const std::string level = absl::StrReplaceAll(kCart, {{"0 0.5 0", "0.5 0 0"}});
  for (const char* kind : {"torque", "series-elastic", "variable-stiffness", "maccepa", "muscles"}) {
    const model::Plant plant = PlantOf(level, {.actuators = {{"all", kind}}});
    std::map<std::string, double> point;
    for (const model::Signal& state : plant.states) point[state.name] = state.initial.value();
    for (const model::Signal& control : plant.controls) point[control.name] = AtInitialState(plant, control.initial);
    // Unheld, it would fall at 2.9 rad/s^2.
    for (const auto& [name, value] : ValuesOf(plant, point)) {
      if (name.starts_with("d/dt")) EXPECT_NEAR(value, 0, kind == std::string("maccepa") ? 0.03 : 1e-9) << kind << name;
    }
  }
}

TEST(Import, MistakesNameTheirPlaceAndCause) {
  for (const auto& [from, to, message] : std::vector<std::array<const char*, 3>>{
           {"ixx=\"0.04\"", "ixx=\"-0.04\"",
            "robot.urdf:5: link 'pole', inertial: the link has an inertia that is neg"},
           {"value=\"0.3\"", "value=\"0,3\"", "link 'pole', mass: value=\"0,3\" must be a number"},
           {"value=\"0.3\"", "value=\"${mass}\"", "xacro"},
           {"child link=\"pole\"", "child link=\"pol\"", "did you mean 'pole'?"},
           {"type=\"prismatic\"", "type=\"floating\"", "robot.urdf:8: joint 'x': the type 'floating' is not supported"},
           {"child link=\"gear\"", "child link=\"pole\"", "two parents"},
           {"joint=\"pole-angle\"", "joint=\"follower\"", "circle"},
           {"ixx=\"0.1\" iyy=\"0.1\" izz=\"0.1\"", "ixx=\"0\" iyy=\"0\" izz=\"0\"", "give the link 'gear' a mass"},
           {"</robot>", "", "not valid XML"}}) {
    EXPECT_THAT(Import({"robot.urdf", absl::StrReplaceAll(kCart, {{from, to}})}).status().ToString(),
                HasSubstr(message));
  }
  EXPECT_THAT(Import({"a", kCart}, {.actuators = {{"x", "muscles"}}}).status().ToString(), HasSubstr("slides"));
  EXPECT_THAT(Import({"a", kCart}, {.actuators = {{"y", "torque"}}}).status().ToString(), HasSubstr("no driven joint"));
}

TEST(Import, DamagedFilesAreReadOrRefused) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    std::string text = kCart;
    text.replace(random() % text.size(), random() % 8, text.substr(random() % text.size(), random() % 8));
    const absl::StatusOr<Imported> imported = Import({"robot.urdf", text});
    EXPECT_TRUE(imported.ok() ? model::ReadPlant(imported->file).ok() : absl::IsInvalidArgument(imported.status()));
  }
}

// A serial arm whose joints turn about each axis in turn.
std::string Chain(int joints) {
  std::string text = R"(<robot name="chain"><link name="l0"/>)";
  for (int i = 1; i <= joints; ++i) {
    text += fmt::format(R"(<link name="l{0}"><inertial><origin xyz="0 0 -0.05"/><mass value="0.5"/>
        <inertia ixx="0.1" iyy="0.1" izz="0.1" ixy="0" ixz="0" iyz="0"/></inertial></link>
        <joint name="j{0}" type="continuous"><parent link="l{1}"/><child link="l{0}"/><origin xyz="0 0 -0.1"/>
        <axis xyz="{2:d} {3:d} {4:d}"/></joint>)",
                        i, i - 1, i % 3 == 0, i % 3 == 1, i % 3 == 2);
  }
  return text + "</robot>";
}

// The planner differentiates the inverse dynamics instead of the articulated-body algorithm, and for a long arm it does
// so in loops.
TEST(Import, ThePlannersDerivativesAreThoseOfTheStep) {
  const std::string cart = Unwrap(Import({"a", kCart}, {.actuators = {{"all", "series-elastic"}}})).file.text;
  const std::string chain = Unwrap(Import({"a", Chain(12)})).file.text;
  for (const auto& [plant, integrator] : std::vector<std::pair<std::string, std::string>>{
           {cart, "euler"}, {cart, "rk4"}, {chain, "euler"}, {chain, "rk4"}}) {
    const model::Task task = testing::TaskText(
        "{duration: 1, steps: 10, costs: [{name: a, final: t}], integrator: " + integrator + "}", plant);
    symbolic::Graph graph;
    const planning::Equations eq(task, graph);
    const symbolic::Exprs z = symbolic::Join({eq.x, eq.u});
    const symbolic::Exprs costate = graph.Variables(eq.x.size());
    symbolic::Exprs fast = StepJacobian(eq).entries();
    symbolic::Exprs plain = symbolic::Jacobian(eq.Next(eq.x, eq.u), z).entries();
    if (integrator == "euler") {
      fast = symbolic::Join({fast, StepCurvature(eq, costate).Lower()});
      plain = symbolic::Join({plain, symbolic::Hessian(symbolic::Dot(costate, eq.Next(eq.x, eq.u)), z).Lower()});
    }
    const symbolic::Exprs inputs = symbolic::Join({eq.parameters, z, costate, {&eq.step, 1}});
    std::vector<double> point = planning::Equations::ParameterValues(planning::ProblemFrom(task, {}), task.steps);
    while (point.size() < inputs.size()) point.push_back(std::sin(static_cast<double>(point.size())));
    const symbolic::Tape tape(inputs, fast);
    EXPECT_EQ(tape.loops().empty(), plant == cart);
    EXPECT_THAT(tape(point), ::testing::Pointwise(::testing::DoubleNear(1e-8), symbolic::Tape(inputs, plain)(point)));
  }
}

TEST(Import, APlanThatBlowsUpSaysHowManyStepsAreNeeded) {
  const std::string stiff = absl::StrReplaceAll(kCart, {{"damping=\"0.7\"", "damping=\"2000\""}});
  const std::string plant = Unwrap(Import({"a", stiff})).file.text;
  const auto plan = [&](int steps) {
    const std::string task = fmt::format(
        "{{duration: 1, steps: {}, integrator: rk4, starts: [{{x_rate: 0.1}}],"
        "costs: [{{name: a, final: (pole_angle - 0.3)^2, running: 0.01*(x_torque^2 + pole_angle_torque^2)}}]}}",
        steps);
    return testing::Plans(testing::TaskText(task, plant), {.tolerance = 1e-6})[0];
  };
  const std::string message = plan(50).message;
  ASSERT_THAT(message, HasSubstr("stiff"));
  EXPECT_TRUE(plan(std::stoi(message.substr(message.find("steps: ") + 7))).converged());
}

}  // namespace
}  // namespace understudy::urdf

#include "model/uses.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "model/revise.h"
#include "model/scope.h"
#include "support/files.h"
#include "support/values.h"

namespace understudy::model {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::RepositoryFile;
using testing::Unwrap;
using testing::ValuesOf;

Plant Read(const std::string& text) { return Unwrap(ReadPlant({"plant.yaml", text})); }
std::string Refusal(const std::string& text) { return std::string(ReadPlant({"plant.yaml", text}).status().message()); }

// The reference files have every equation written out. Stored plants rely on these never changing.
TEST(Uses, TheBuiltinPlantsHaveTheirPublishedEquations) {
  std::mt19937 random(1);
  for (const std::string name :
       {"edinburgh-sea", "gravity-arm", "maccepa", "muscle-arm", "muscle-wrist", "stiffness-arm", "stiffness-joint"}) {
    const Plant built = Unwrap(ReadPlant(RepositoryFile("server/model/plants/" + name + ".yaml")));
    const Plant reference = Unwrap(ReadPlant(RepositoryFile("tests/model/reference/" + name + ".yaml")));
    EXPECT_THAT(NamesOf(built.parameters), ::testing::UnorderedElementsAreArray(NamesOf(reference.parameters))) << name;
    std::map<std::string, double> point;
    for (const auto signals : {&Plant::states, &Plant::controls}) {
      ASSERT_EQ(NamesOf(built.*signals), NamesOf(reference.*signals)) << name;
      for (size_t i = 0; i < (built.*signals).size(); ++i) {
        const Signal& a = (built.*signals)[i];
        const Signal& b = (reference.*signals)[i];
        EXPECT_EQ(std::tuple(a.unit, a.min, a.max, a.initial.value()),
                  std::tuple(b.unit, b.min, b.max, b.initial.value()));
        point[a.name] = std::uniform_real_distribution(0.1, 1.0)(random);
      }
    }
    const std::map<std::string, double> values = ValuesOf(built, point);
    for (const auto& [key, expected] : ValuesOf(reference, point)) {
      EXPECT_NEAR(values.at(key), expected, 1e-12 * (1 + std::abs(expected))) << name << " " << key;
    }
  }
}

TEST(Uses, PrefixesNamesAndTakesTheUsersValuesAndLimits) {
  const Plant plant = Read(R"(
name: pair
use:
  - {plant: link, prefix: a_}
  - {plant: link, prefix: b_, with: {torque: 3*(a_q - b_q), friction: a_friction}}
parameters: {b_inertia: 2, a_friction: 0.5}
states: [{name: b_q, min: -1, max: 1}])");
  EXPECT_THAT(NamesOf(plant.states), ElementsAre("b_q", "a_q", "a_qd", "b_qd"));
  EXPECT_THAT(NamesOf(plant.controls), ElementsAre("a_torque"));
  EXPECT_EQ(plant.states[0].unit, "rad");
  EXPECT_EQ(plant.states[0].max, 1);
  EXPECT_DOUBLE_EQ(ValuesOf(plant, {{"a_q", 1}, {"b_q", 0.25}, {"b_qd", 1}}).at("d/dt b_qd"), (2.25 - 0.5) / 2);
}

TEST(Uses, AReplacedStateTakesItsDynamicsAndTheirParametersAway) {
  const Plant plant = Read(R"(
name: slider
use: [{plant: stiffness-joint, prefix: drive_, with: {q: x + 1, qd: v}}]
states: [{name: x}, {name: v}]
dynamics: {x: v, v: drive_torque})");
  EXPECT_TRUE(plant.parameters.empty());
  EXPECT_DOUBLE_EQ(ValuesOf(plant, {{"x", 2}, {"drive_q0", 1}, {"drive_k", 0.5}}).at("d/dt v"), -1);
}

TEST(Uses, MistakesNameTheirLine) {
  EXPECT_THAT(Refusal("name: a\nuse: [{plant: lnk}]"),
              HasSubstr("plant.yaml:2: use[0].plant: there is no plant 'lnk'"));
  EXPECT_THAT(Refusal("name: a\nuse:\n- {plant: link, with: {torqe: 1}}"), HasSubstr("did you mean 'torque'?"));
  EXPECT_THAT(Refusal("name: a\nuse:\n- {plant: link}\n- {plant: link}"), HasSubstr("plant.yaml:4: "));
  EXPECT_THAT(Refusal("name: a\nuse: [{plant: maccepa, with: {span: 1 + 1}}]"), HasSubstr("is an output"));
  EXPECT_THAT(Refusal("name: a\nuse: link"), HasSubstr("expected a list"));
}

TEST(Uses, BindingsThatMultiplyAreRefused) {
  std::string plant = "{states: [{name: x}], parameters: {p: 1}, dynamics: {x: p}}";
  std::string product = "p";
  for (int i = 0; i < 200; ++i) product += "*p";
  for (int depth = 0; depth < 6; ++depth) {
    plant = fmt::format("{{name: a, parameters: {{p: 1}}, use: [{{plant: {}, with: {{p: {}}}}}]}}", plant, product);
  }
  EXPECT_THAT(Refusal(plant), HasSubstr("over the limit"));
}

TEST(Uses, AnotherPlantIsWrittenOutInPlace) {
  const Source mine{"mine.yaml", "name: mine\nuse: [{plant: link}]\nparameters: {inertia: 4}\ndescription: 'a, \"b\"'"};
  const Source user{"user.yaml", "name: üser\nuse:\n  - {plant: mine, prefix: m_}\n  - {plant: link}\n"};
  const Source whole = Unwrap(WriteOutUses(user, [&](const std::string& name) {
    return absl::StatusOr<std::optional<Source>>(name == "mine" ? std::optional(mine) : std::nullopt);
  }));
  EXPECT_EQ(std::ranges::count(whole.text, '\n'), 4);
  EXPECT_DOUBLE_EQ(ValuesOf(Unwrap(ReadPlant(whole)), {{"m_torque", 2}}).at("d/dt m_qd"), 0.5);
}

TEST(Uses, AUsedParameterCanBeRevised) {
  const Source source{"plant.yaml", "name: a\nuse: [{plant: link, prefix: a_}]"};
  Plant plant = Unwrap(ReadPlant(source));
  plant.parameters[0].value = 7;
  EXPECT_DOUBLE_EQ(ValuesOf(Read(Unwrap(Revise(source, plant))), {{"a_torque", 14}}).at("d/dt a_qd"), 2);
}

}  // namespace
}  // namespace understudy::model

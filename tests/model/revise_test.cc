#include "model/revise.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/files.h"

namespace understudy::model {
namespace {

using testing::Unwrap;

// Sets the second parameter to 2.5, give or take 0.25.
absl::StatusOr<std::string> Revised(const std::string& text) {
  const Source source = {"spring.yaml", text};
  Plant plant = Unwrap(ReadPlant(source));
  plant.parameters[1].value = 2.5;
  plant.uncertainty = {{{{1, 2.75}}}};
  return Revise(source, plant);
}

TEST(Revise, ChangesNothingButTheValuesAndTheUncertainty) {
  EXPECT_EQ(
      Unwrap(Revised("\ufeff# Größe\r\nname: s\r\nparameters:\r\n  m: 1/3  # kg·m²\r\n  k: \"2 * pi\"  # guess\r\n"
                     "states: [{name: x}]\r\ndynamics:\r\n  x: -k*x/m  # spring\r\n# end\r\n")),
      "\ufeff# Größe\r\nname: s\r\nparameters:\r\n  m: 1/3  # kg·m²\r\n  k: 2.5  # guess\r\n"
      "states: [{name: x}]\r\ndynamics:\r\n  x: -k*x/m  # spring\r\nuncertainty:\r\n  - {k: 2.75}\r\n# end\r\n");
}

TEST(Revise, ReplacesAnEarlierUncertainty) {
  const std::string rest = "\n# kept\nstates: [{name: x}]\ndynamics: {x: -k*x/m}";
  EXPECT_EQ(Unwrap(Revised("name: s\nparameters: {m: 1, k: max(3, 4)}\nuncertainty:\n- m: 2\n  k: 8\n- {k: 5}" + rest)),
            "name: s\nparameters: {m: 1, k: 2.5}\nuncertainty:\n  - {k: 2.75}" + rest);
}

TEST(Revise, KeepsEveryStyleOfFileReadable) {
  for (const std::string text : {
           R"({"name": "s", "parameters": {"m": 1, "k": 4}, "states": [{"name": "x"}], "dynamics": {"x": "-k*x"}})",
           "---\n  name: s\n  parameters: {m: &one 1, k: *one}\n  states: [{name: x}]\n  dynamics: {x: -k*x}\n...\n",
           "name: s\nstates: [{name: x}]\ndynamics: {x: -k*x}\nparameters:\n  m: 1\n  k: 4",
           "name: s\nuncertainty:\nparameters: {m: 1, k: 4}\nstates: [{name: x}]\ndynamics:\n  x: >\n    -k*x\n\n",
           "name: s\nparameters: {m: 1, k: 4}\nstates: [{name: x}]\ndynamics:\n  x: >\n    -k*x\n\n",
       }) {
    const Plant plant = Unwrap(ReadPlant({"spring.yaml", Unwrap(Revised(text))}));
    EXPECT_EQ(plant.parameters[1].value, 2.5) << text;
    ASSERT_EQ(plant.uncertainty.size(), 1) << text;
    EXPECT_EQ(plant.uncertainty[0].values[0].second, 2.75) << text;
  }
}

TEST(Revise, RefusesToChangeAValueThatAnotherCopies) {
  const auto result = Revised("name: s\nparameters: {m: 1, k: &k 4, c: *k}\nstates: [{name: x}]\ndynamics: {x: -k*x}");
  EXPECT_THAT(std::string(result.status().message()), ::testing::HasSubstr("a number of its own"));
}

}  // namespace
}  // namespace understudy::model

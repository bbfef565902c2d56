#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "model/task.h"
#include "support/files.h"

namespace understudy::model {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;
using testing::Unwrap;

Source Spring(const std::string& uncertainty) {
  return {"spring.yaml",
          "name: spring\nparameters: {m: 1, k: 4}\nstates: [{name: x}]\ndynamics: {x: -k*x/m}\nuncertainty: " +
              uncertainty};
}

TEST(Uncertainty, ListsShiftedValuesByParameter) {
  const Plant plant = Unwrap(ReadPlant(Spring("[{m: 2, k: 8}, {k: 4.1}]")));
  ASSERT_EQ(plant.uncertainty.size(), 2);
  EXPECT_THAT(plant.uncertainty[0].values, ElementsAre(Pair(0, 2), Pair(1, 8)));
  EXPECT_THAT(plant.uncertainty[1].values, ElementsAre(Pair(1, 4.1)));
}

TEST(Uncertainty, RefusesWhatIsNotAParameter) {
  EXPECT_THAT(std::string(ReadPlant(Spring("[{x: 2}]")).status().message()),
              HasSubstr("spring.yaml:5: uncertainty[0].x: unknown parameter 'x'"));
  EXPECT_THAT(std::string(ReadPlant(Spring("[{}]")).status().message()), HasSubstr("needs at least one"));
}

TEST(Uncertainty, NoLongerMovesAParameterThatATaskOverrides) {
  const Source task = {"task.yaml",
                       "duration: 1\nsteps: 2\nintegrator: euler\nparameters: {k: 5}\ncosts: [{name: c, final: x^2}]"};
  const Plant plant = Unwrap(ReadTask(task, Spring("[{m: 2, k: 8}, {k: 4.1}]"))).plant;
  ASSERT_EQ(plant.uncertainty.size(), 1);
  EXPECT_THAT(plant.uncertainty[0].values, ElementsAre(Pair(0, 2)));
}

}  // namespace
}  // namespace understudy::model

#include "model/builtin.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "model/scene.h"
#include "model/task.h"
#include "support/files.h"

namespace understudy::model {
namespace {

using testing::RepositoryFile;
using testing::Unwrap;

TEST(BuiltinPlants, AreTheFilesOfTheRepositoryUnderTheirOwnNames) {
  ASSERT_GE(BuiltinPlants().size(), 12);
  for (const Source& source : BuiltinPlants()) {
    EXPECT_EQ(source.text, RepositoryFile("server/model/plants/" + source.name).text);
    EXPECT_EQ(Unwrap(ReadPlant(source)).name + ".yaml", source.name);
  }
}

TEST(BuiltinPlants, ServeTheExampleTasks) {
  for (const std::string name : {"arm-reach", "cartpole-swingup", "hit-sea", "hit-stiffness-joint", "hit-wrist",
                                 "noisy-mass", "punch-muscle-arm", "punch-stiffness-arm", "quadrotor-goto"}) {
    const Source task = RepositoryFile("examples/tasks/" + name + ".yaml");
    const auto plant =
        std::ranges::find(BuiltinPlants(), Unwrap(ReadPlantReference(task)).name + ".yaml", &Source::name);
    ASSERT_NE(plant, BuiltinPlants().end()) << name;
    EXPECT_EQ(Unwrap(ReadTask(task, *plant)).steps, 100) << name;
  }
}

TEST(BuiltinScenes, AreTheFilesOfTheRepositoryAndSuitTheirPlants) {
  ASSERT_GE(BuiltinScenes().size(), 8);
  for (const Source& source : BuiltinScenes()) {
    EXPECT_EQ(source.text, RepositoryFile("server/model/scenes/" + source.name).text);
    const Source plant = RepositoryFile("server/model/plants/" + Unwrap(ReadSceneHeading(source)).plant.name + ".yaml");
    EXPECT_EQ(Unwrap(ReadScene(source, plant)).name + ".yaml", source.name);
  }
}

}  // namespace
}  // namespace understudy::model

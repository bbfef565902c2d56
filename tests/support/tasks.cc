#include "support/tasks.h"

#include "planning/plan_task.h"
#include "support/files.h"

namespace understudy::testing {

symbolic::Compiler& SharedCompiler() {
  static symbolic::Compiler compiler;
  return compiler;
}

model::Task TaskFile(const std::string& path) {
  const Source task = RepositoryFile(path);
  const std::string name = Unwrap(model::ReadPlantReference(task)).name + ".yaml";
  const auto own = std::filesystem::path(path).parent_path().parent_path() / "plants" / name;
  const bool has_own = std::filesystem::exists(UNDERSTUDY_SOURCE_DIR / own);
  return Unwrap(model::ReadTask(task, RepositoryFile(has_own ? own.string() : "server/model/plants/" + name)));
}

model::Task TaskText(const std::string& task, const std::string& plant) {
  return Unwrap(model::ReadTask({"task.yaml", task}, {"plant.yaml", plant}));
}

std::vector<planning::Plan> Plans(const model::Task& task, const planning::PlanOptions& options) {
  return Unwrap(planning::PlanTask(task, options, {}, SharedCompiler())).plans;
}

}  // namespace understudy::testing

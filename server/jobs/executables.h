// Executable plans: making them in a job, and finding them again for a robot.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <span>

#include "execution/executable.h"
#include "jobs/kinds.h"

namespace understudy::jobs {

// Replaces each of the result's plans, which are `plain`, by its executable one, or marks it as refused. The task, with
// the weights that the result states, is the one that they were planned for.
absl::Status MakeExecutable(const model::Task& task, std::span<const planning::Plan> plain,
                            const planning::PlanOptions& options, symbolic::Compiler& compiler,
                            const Observer& observer, v1::JobResult& result);

struct StoredPlan {
  v1::Plan plan;
  model::Task task;       // What it was made for, with the result's weights.
  v1::PlantChoice plant;  // With its name, revision and file.
};

// The plan of the start `index` of a `plan`, `simulate` or `transfer` job.
absl::StatusOr<StoredPlan> LoadPlan(store::Database& database, int64_t job, int index);

struct StoredExecutable {
  v1::ExecutablePlan message;  // To download.
  std::shared_ptr<const execution::ExecutablePlan> plan;
  // What it was made for. The plant has the task's parameters applied.
  model::Task task;
  planning::Problem problem;
  v1::PlantChoice plant;  // With its name, revision and file.
};

// The plan of the start `index` of a `plan` or `transfer` job. One that was refused, or was not asked to be executable,
// is FAILED_PRECONDITION.
absl::StatusOr<StoredExecutable> LoadExecutable(store::Database& database, int64_t job, int index);

}  // namespace understudy::jobs

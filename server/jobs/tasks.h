// The tasks and plants that requests hold.
#pragma once

#include <absl/status/statusor.h>

#include "model/task.h"
#include "store/reader.h"
#include "understudy/v1/planning.pb.h"

namespace understudy::jobs {

// Checks the plant, and copies its name, revision and file into the choice, so that a job no longer needs the store.
absl::Status Pin(store::Reader& reader, v1::PlantChoice& plant);
// The same for a task's plant. Its kind of job checks the task itself, by reading it.
absl::Status Pin(store::Reader& reader, v1::Task& task);

// Whether a request gives a plant of its own, to replace the one that its file names.
bool IsChosen(const v1::PlantChoice& plant);
// Pins the plant that a `kind` of file, such as "task", names, and says where it does so if there is no such plant.
absl::Status PinNamed(store::Reader& reader, const model::PlantReference& named, std::string_view kind,
                      v1::PlantChoice& plant);

// A pinned task with the request's changes applied. The last few files are remembered, so reading one again is cheap.
absl::StatusOr<model::Task> ReadTask(const v1::Task& task);
// The same without any weights and starts.
absl::StatusOr<model::Task> ReadGoal(const v1::Task& task);

}  // namespace understudy::jobs

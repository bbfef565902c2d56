// The recordings that requests hold.
#pragma once

#include <absl/status/statusor.h>

#include "base/progress.h"
#include "model/plant.h"
#include "recording/import.h"
#include "store/database.h"
#include "store/jobs.h"
#include "understudy/v1/jobs.pb.h"

namespace understudy::jobs {

// Checks every RecordingSet, wherever a kind of job keeps it, and ties its inputs to data that is then kept until the
// job is done.
absl::Status PinRecordings(store::Database& database, v1::JobRequest& request, store::NewJob& job);

// In a worker: the one recording that a pinned set makes, for a plant unless that is null, and what was read.
absl::StatusOr<recording::Imported> ReadRecordings(const v1::RecordingSet& set, const model::Plant* plant,
                                                   const Observer& observer);

}  // namespace understudy::jobs

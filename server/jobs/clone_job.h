#pragma once

#include "jobs/kinds.h"

namespace understudy::jobs {

absl::StatusOr<std::vector<store::NewPart>> PrepareClone(v1::JobRequest& request, const PrepareContext& context);
absl::StatusOr<v1::JobResult> RunClone(const v1::JobRequest& job, const RunContext& context);

// If the job is a `clone` that has succeeded, puts every epoch's losses from its result into its progress.
absl::Status AddFinalLosses(store::Database& database, v1::Job& job);

}  // namespace understudy::jobs

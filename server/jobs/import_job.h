// Reads files in a worker, where a malformed one cannot harm the server, and stores the recording.
#pragma once

#include "jobs/kinds.h"

namespace understudy::jobs {

absl::StatusOr<std::vector<store::NewPart>> PrepareImport(v1::JobRequest& request, const PrepareContext& context);
absl::StatusOr<v1::JobResult> RunImport(const v1::JobRequest& request, const RunContext& context);

}  // namespace understudy::jobs

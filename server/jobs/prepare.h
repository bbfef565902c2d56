// From a client's request to a job that can be stored.
#pragma once

#include <string>

#include "jobs/kinds.h"

namespace understudy::jobs {

// Who asks and for what, which is enough to recognise a retry.
absl::StatusOr<store::NewJob> Identify(const v1::JobRequest& request, const std::string& owner);

// Checks the request, pins its plants, and completes `job` with it and its parts.
absl::Status Prepare(v1::JobRequest request, const PrepareContext& context, store::NewJob& job);

}  // namespace understudy::jobs

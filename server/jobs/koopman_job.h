#pragma once

#include "jobs/kinds.h"

namespace understudy::jobs {

absl::StatusOr<std::vector<store::NewPart>> PrepareKoopman(v1::JobRequest& request, const PrepareContext& context);
absl::StatusOr<v1::JobResult> RunKoopman(const v1::JobRequest& request, const RunContext& context);

}  // namespace understudy::jobs

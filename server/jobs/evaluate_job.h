#pragma once

#include "jobs/kinds.h"

namespace understudy::jobs {

absl::StatusOr<std::vector<store::NewPart>> PrepareEvaluate(v1::JobRequest& request, const PrepareContext& context);
absl::StatusOr<v1::JobResult> RunEvaluate(const v1::JobRequest& job, const RunContext& context);

}  // namespace understudy::jobs

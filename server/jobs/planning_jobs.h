// The `plan` and `simulate` jobs. Both split their starts in parts, which changes no start's result.
#pragma once

#include "jobs/kinds.h"

namespace understudy::jobs {

absl::StatusOr<std::vector<store::NewPart>> PreparePlan(v1::JobRequest& request, const PrepareContext& context);
absl::StatusOr<v1::JobResult> RunPlan(const v1::JobRequest& request, const RunContext& context);

absl::StatusOr<std::vector<store::NewPart>> PrepareSimulate(v1::JobRequest& request, const PrepareContext& context);
absl::StatusOr<v1::JobResult> RunSimulate(const v1::JobRequest& request, const RunContext& context);

}  // namespace understudy::jobs

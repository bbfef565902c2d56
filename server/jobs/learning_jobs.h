// The `learn` and `transfer` jobs.
#pragma once

#include "jobs/kinds.h"
#include "model/task.h"

namespace understudy::jobs {

absl::StatusOr<std::vector<store::NewPart>> PrepareLearn(v1::JobRequest& request, const PrepareContext& context);
absl::StatusOr<v1::JobResult> RunLearn(const v1::JobRequest& request, const RunContext& context);

absl::StatusOr<std::vector<store::NewPart>> PrepareTransfer(v1::JobRequest& request, const PrepareContext& context);
absl::StatusOr<v1::JobResult> RunTransfer(const v1::JobRequest& request, const RunContext& context);

// The goal as the learner has it, without the learnt weights.
absl::StatusOr<model::Task> ReadLearner(const v1::TransferRequest& request);

// If one of these jobs has succeeded, puts every iteration's weights from its result into its progress.
absl::Status AddFinalWeights(store::Database& database, v1::Job& job);

}  // namespace understudy::jobs

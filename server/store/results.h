// Reads the results of jobs that have succeeded. Any other job gives JOB_NOT_FOUND or JOB_HAS_NO_RESULT.
#pragma once

#include <absl/functional/function_ref.h>

#include "store/database.h"
#include "understudy/v1/jobs.pb.h"

namespace understudy::store {

// Gives the result to `send` in at least one event, each small enough for any client, until `send` returns false.
// Holds only one piece in memory, and no snapshot while `send` runs. The view is FULL or SUMMARY.
absl::Status StreamResult(Database& database, int64_t job, v1::ResultView view,
                          absl::FunctionRef<bool(v1::JobEvent event, bool last)> send);

// The same in whole pieces, for the server's own use.
absl::Status StreamPieces(Database& database, int64_t job, v1::ResultView view,
                          absl::FunctionRef<bool(const v1::JobResult&)> take);

struct FinishedJob {
  v1::Job job;  // With its request.
  v1::JobResult result;
};

// Holds the whole result in memory, so ask for a SUMMARY where that is enough.
absl::StatusOr<FinishedJob> ReadFinishedJob(Database& database, int64_t job, v1::ResultView view = v1::FULL);

}  // namespace understudy::store

// Reads what a study's participants have done. For use within a transaction, on a study that exists.
#pragma once

#include <absl/status/statusor.h>

#include <vector>

#include "store/connection.h"
#include "understudy/v1/studies.pb.h"

namespace understudy::store {

// Those whose id is above `after`. Refuses a filter that nothing could ever match.
absl::StatusOr<std::vector<v1::Trial>> ListTrials(Connection& sql, const v1::ListTrialsRequest& filter, int64_t after,
                                                  int limit);

// Every trial and answer. Its scenes have only their names, and it has no paths.
v1::StudyResult GetStudyResult(Connection& sql, const std::string& study);

}  // namespace understudy::store

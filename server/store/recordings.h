// Recordings by name. Each is a blob of RecordingPiece messages, whose id is the recording's.
#pragma once

#include <absl/functional/function_ref.h>

#include <string>
#include <vector>

#include "store/database.h"
#include "understudy/v1/recordings.pb.h"

namespace understudy::store {

// Refuses a name that is malformed, or taken when that is to fail.
absl::Status CheckRecordingName(Connection& sql, const v1::RecordingName& name);
// The nearest name that is allowed, for a file's.
std::string RecordingNameFor(const std::string& file);

// Gives a name to the blob that `job` has written. Call it in the transaction that finishes the job.
absl::StatusOr<v1::Recording> AddRecording(Connection& sql, int64_t job, int64_t blob, const v1::RecordingName& name);
// The same for a blob that no job made, if `job` is 0.
absl::StatusOr<v1::Recording> AddRecordingOf(Connection& sql, const std::string& owner, int64_t job, int64_t blob,
                                             const v1::RecordingName& name);

// A name that is not found gets a suggestion.
absl::StatusOr<v1::Recording> GetRecording(Database& database, const std::string& name);
absl::StatusOr<std::vector<v1::Recording>> ListRecordings(Database& database, const std::string& after, int limit);
// Leaves its blob to be erased.
absl::Status DeleteRecording(Database& database, const std::string& name);

// Gives each piece to `send`, until that returns false. Holds no snapshot while `send` runs.
absl::Status StreamRecording(Database& database, int64_t id, absl::FunctionRef<bool(const v1::RecordingPiece&)> send);

}  // namespace understudy::store

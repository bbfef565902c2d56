// Recordings by name. Each is a blob of RecordingPiece messages, whose id is the recording's.
#pragma once

#include <absl/functional/function_ref.h>

#include <string>
#include <vector>

#include "recording/import.h"
#include "store/database.h"
#include "understudy/v1/recordings.pb.h"

namespace understudy::store {

// Refuses what cannot name a recording or a policy.
absl::Status CheckName(const std::string& text);
// Refuses a name that is malformed, or taken when that is to fail, or another's when it is to be replaced.
absl::Status CheckRecordingName(Connection& sql, const v1::RecordingName& name, const std::string& actor);
// The nearest name that is allowed, for a file's.
std::string RecordingNameFor(const std::string& file);

// Gives a name to the blob that `job` has written. Call it in the transaction that finishes the job.
absl::StatusOr<v1::Recording> AddRecording(Connection& sql, int64_t job, int64_t blob, const v1::RecordingName& name);
// A recording that is whole already: cut it up before the transaction, and store it within.
std::vector<std::string> ChunksOf(const recording::Imported& made);
absl::StatusOr<v1::Recording> StoreRecording(Connection& sql, const std::string& owner,
                                             const std::vector<std::string>& chunks, const v1::RecordingName& name);
// Whether the transaction in which StoreRecording returned this was committed.
bool IsStored(Connection& sql, const v1::Recording& recording);

// A study's recordings do not exist for a `reader` who is not its member. A name that is not found gets a suggestion.
absl::StatusOr<v1::Recording> GetRecording(Database& database, const std::string& name, const std::string& reader);
absl::StatusOr<std::vector<v1::Recording>> ListRecordings(Database& database, const std::string& after, int limit,
                                                          const std::string& reader);
// Leaves its blob to be erased.
absl::Status DeleteRecording(Database& database, const std::string& name, const std::string& reader);

// Gives each piece to `send`, until that returns false. Holds no snapshot while `send` runs.
absl::Status StreamRecording(Database& database, int64_t id, absl::FunctionRef<bool(const v1::RecordingPiece&)> send);

}  // namespace understudy::store

// Large data that never changes once it is written: uploaded files and recordings. For use within a transaction.
//
// A blob is kept until the time that it was last given, and then for as long as an unfinished job uses it.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "store/connection.h"

namespace understudy::store {

inline constexpr int64_t kForEver = std::numeric_limits<int64_t>::max();

// Returns its id. Times are as Now() gives them.
int64_t CreateBlob(Connection& sql, int64_t keep_until);
void KeepBlob(Connection& sql, int64_t blob, int64_t until);

// These three fail with NOT_FOUND once the blob's erasure has begun.
absl::Status AppendToBlob(Connection& sql, int64_t blob, std::string_view data);
// Makes it an upload, which is found by its digest.
absl::Status SealUpload(Connection& sql, int64_t blob, const std::string& digest);
// Empty past the last chunk.
absl::StatusOr<std::string> GetBlobChunk(Connection& sql, int64_t blob, int64_t number);

// An upload is from now on kept only for the jobs that use it. A job whose blob is gone already fails when it reads.
void UseBlob(Connection& sql, int64_t job, int64_t blob);

struct BlobInfo {
  int64_t id = 0;
  int64_t size = 0;
};
absl::StatusOr<BlobInfo> FindUpload(Connection& sql, const std::string& digest);
int64_t BlobSize(Connection& sql, int64_t blob);

// Erases one chunk of a blob that is no longer kept. False when there is none.
bool EraseUnusedBlobChunk(Connection& sql);

}  // namespace understudy::store

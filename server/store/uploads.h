// Files on their way to a job.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <string>

#include "store/database.h"
#include "understudy/v1/recordings.pb.h"

namespace understudy::store {

inline constexpr int64_t kLargestUpload = int64_t{4} << 30;

// Stores what `receive` appends to its argument until it returns false, holding only some megabytes at a time.
// If `receive` fails, nothing is kept.
absl::StatusOr<v1::Upload> StoreUpload(Database& database,
                                       absl::FunctionRef<absl::StatusOr<bool>(std::string&)> receive);

}  // namespace understudy::store

// Backups, each one SQLite file whichever database it is of.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <string_view>
#include <vector>

#include "store/location.h"
#include "store/schema.h"

namespace understudy::store {

// Writes one moment of a store, which may be in use, to a new file in `folder`, and returns that. Its name tells the
// time, and the label if there is one. The file is whole and on the disk, or else does not exist.
absl::StatusOr<std::filesystem::path> Backup(const Location& location, const std::filesystem::path& folder,
                                             std::string_view label = "", Migrations migrations = Schema());

// The same to a given file, which must not exist, with no promise about what a failure leaves.
absl::Status WriteSnapshot(const Location& location, const std::filesystem::path& file,
                           Migrations migrations = Schema());

// The backups without a label, from the oldest.
std::vector<std::filesystem::path> ListBackups(const std::filesystem::path& folder);

}  // namespace understudy::store

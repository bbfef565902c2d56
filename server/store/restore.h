// Fills a store from a backup or from another store. Each is all or nothing.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>

#include "store/database.h"

namespace understudy::store {

// Replaces what a store holds, which no server may be using, but undoes no withdrawal or revocation that it knows of.
// What it held is first backed up to `backups`, where the work also needs room. Returns that file, or an empty path if
// there was no store.
absl::StatusOr<std::filesystem::path> Restore(const std::filesystem::path& backup, const Location& target,
                                              const std::filesystem::path& backups);

// Copies a store in SQLite, which nobody may be changing, to a database that holds none.
absl::Status Move(Database& source, const Location& target);

}  // namespace understudy::store

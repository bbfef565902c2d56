// The server's commands that back up, restore and move its store. docs/deployment.md describes them.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>
#include <absl/time/time.h>

#include <filesystem>

#include "api/store_options.h"

namespace understudy::api {

struct BackupOptions {
  std::filesystem::path folder;
  double every = 0;  // Seconds, or 0 for one backup now.
  int keep = 0;      // How many of the newest backups to leave in the folder, or 0 for all.
};

// Prints each new file's path. `rest` waits that long, or else returns false to end the schedule.
absl::Status RunBackup(const StoreOptions& store, const BackupOptions& options,
                       absl::FunctionRef<bool(absl::Duration)> rest);

absl::Status RunRestore(const StoreOptions& store, const std::filesystem::path& backup);

// From the data folder to the database.
absl::Status RunMove(const StoreOptions& store);

}  // namespace understudy::api

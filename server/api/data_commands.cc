#include "api/data_commands.h"

#include <absl/time/clock.h>
#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <cstdio>

#include "api/storage.h"
#include "store/backup.h"
#include "store/restore.h"

namespace understudy::api {
namespace {

namespace fs = std::filesystem;

constexpr absl::Duration kAfterFailure = absl::Minutes(1);

absl::Status BackUpOnce(const store::Location& location, const BackupOptions& options) {
  const absl::StatusOr<fs::path> file = store::Backup(location, options.folder);
  if (!file.ok()) return location.Blame(file.status());
  const std::vector<fs::path> all = store::ListBackups(options.folder);
  std::error_code error;
  for (int i = 0; options.keep > 0 && i < std::ssize(all) - options.keep && !error; ++i) {
    if (all[i] != *file) fs::remove(all[i], error);
  }
  fmt::print("{}\n", file->string());
  std::fflush(stdout);
  return absl::ErrnoToStatus(error.value(), "cannot remove an old backup");
}

// The schedule follows the folder, so that restarting the command neither skips a backup nor pushes out the old ones.
absl::Duration UntilDue(const BackupOptions& options) {
  const std::vector<fs::path> all = store::ListBackups(options.folder);
  struct stat newest = {};
  if (all.empty() || stat(all.back().c_str(), &newest) != 0) return absl::ZeroDuration();
  const absl::Duration every = absl::Seconds(options.every);
  return std::clamp(absl::TimeFromTimespec(newest.st_mtim) + every - absl::Now(), absl::ZeroDuration(), every);
}

}  // namespace

absl::Status RunBackup(const StoreOptions& store, const BackupOptions& options,
                       absl::FunctionRef<bool(absl::Duration)> rest) {
  const absl::StatusOr<Storage> storage = Storage::Find(store);
  if (!storage.ok()) return storage.status();
  if (options.every == 0) return BackUpOnce(storage->location, options);
  const absl::Duration every = absl::Seconds(options.every);
  for (absl::Duration pause = UntilDue(options); rest(pause);) {
    const absl::Status status = BackUpOnce(storage->location, options);
    if (!status.ok()) spdlog::error("{}", std::string(status.message()));
    pause = status.ok() ? every : std::min(every, kAfterFailure);
  }
  return absl::OkStatus();
}

absl::Status RunRestore(const StoreOptions& store, const fs::path& backup) {
  const absl::StatusOr<Storage> storage = Storage::Find(store);
  if (!storage.ok()) return storage.status();
  const auto lock = storage->Lock();
  if (!lock.ok()) return lock.status();
  const absl::StatusOr<fs::path> replaced = store::Restore(backup, storage->location, storage->backups());
  if (!replaced.ok()) return replaced.status();
  fmt::print("Restored {} to {}.\n", backup.string(), storage->location.name());
  if (!replaced->empty()) fmt::print("What it held before is in {}.\n", replaced->string());
  return absl::OkStatus();
}

absl::Status RunMove(const StoreOptions& store) {
  if (store.database.empty()) return absl::InvalidArgumentError("say where to move the store with --database");
  const absl::StatusOr<Storage> to = Storage::Find(store);
  if (!to.ok()) return to.status();
  const absl::StatusOr<Storage> from = Storage::Find({.data = to->data});
  if (!from.ok()) return from.status();
  if (std::error_code ignored; !fs::exists(from->location.name(), ignored)) {
    return from->location.Blame(absl::NotFoundError("there is no such file"));
  }
  const auto lock = from->Lock();
  if (!lock.ok()) return lock.status();
  const auto source = from->Open();
  if (!source.ok()) return source.status();
  if (absl::Status status = store::Move(**source, to->location); !status.ok()) return status;
  fmt::print("Copied {0} to {1}. Start servers with --database, and delete {0} once you have checked them.\n",
             from->location.name(), to->location.name());
  return absl::OkStatus();
}

}  // namespace understudy::api

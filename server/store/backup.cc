#include "store/backup.h"

#include <absl/time/clock.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "store/copy.h"
#include "store/migration.h"

namespace understudy::store {
namespace {

namespace fs = std::filesystem;

constexpr const char* kName = "understudy-%Y%m%dT%H%M%E3SZ";
constexpr const char* kUnfinished = ".unfinished";

absl::Status Sync(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int error = descriptor >= 0 && fsync(descriptor) == 0 ? 0 : errno;
  if (descriptor >= 0) close(descriptor);
  return absl::ErrnoToStatus(error, "cannot write " + path.string());
}

// What a backup that was killed has left. One that is being written is newer.
void RemoveUnfinished(const fs::path& folder) {
  std::error_code ignored;
  const auto long_ago = fs::file_time_type::clock::now() - std::chrono::hours(1);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (name.starts_with("understudy-") && name.ends_with(kUnfinished) && entry.last_write_time(ignored) < long_ago) {
      fs::remove(entry, ignored);
    }
  }
}

}  // namespace

absl::Status WriteSnapshot(const Location& location, const fs::path& file, Migrations migrations) {
  if (std::error_code ignored; !location.shared() && !fs::exists(location.name(), ignored)) {
    return absl::NotFoundError("there is no such file");
  }
  return Catching([&] {
    const std::unique_ptr<Connection> from = location.Connect();
    from->Begin(Access::kRead);
    const absl::StatusOr<int64_t> version = SchemaVersion(*from, migrations);
    if (!version.ok()) return version.status();
    if (*version == 0) return absl::NotFoundError("it holds no data of Understudy's");
    if (!location.shared()) {
      from->Execute("COMMIT");
      from->Execute("VACUUM INTO ?", {fs::absolute(file).string()});
      return absl::OkStatus();
    }
    const std::unique_ptr<Connection> to = Location(file).Connect();
    to->Execute("PRAGMA journal_mode = MEMORY");
    to->Begin(Access::kWrite);
    if (absl::Status made = UpgradeSchema(*to, migrations.first(*version)); !made.ok()) return made;
    CopyAllTables(*from, *to);
    to->Execute("COMMIT");
    return absl::OkStatus();
  });
}

absl::StatusOr<fs::path> Backup(const Location& location, const fs::path& folder, std::string_view label,
                                Migrations migrations) {
  const fs::path file = folder / fmt::format("{}{}{}.db", absl::FormatTime(kName, absl::Now(), absl::UTCTimeZone()),
                                             label.empty() ? "" : "-", label);
  const fs::path unfinished = fmt::format("{}.{}{}", file.string(), getpid(), kUnfinished);
  std::error_code error;
  fs::create_directories(folder, error);
  RemoveUnfinished(folder);
  absl::Status status =
      error ? absl::UnavailableError(error.message()) : WriteSnapshot(location, unfinished, migrations);
  if (status.ok()) status = Sync(unfinished);
  if (status.ok() && rename(unfinished.c_str(), file.c_str()) != 0)
    status = absl::ErrnoToStatus(errno, "cannot rename");
  if (status.ok()) status = Sync(folder);
  if (status.ok()) return file;
  fs::remove(unfinished, error);
  const std::string cause = absl::IsResourceExhausted(status) ? "its disk is full" : std::string(status.message());
  return absl::Status(status.code(), fmt::format("cannot back up to {}: {}", folder.string(), cause));
}

std::vector<fs::path> ListBackups(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (fnmatch("understudy-????????T??????.???Z.db", entry.path().filename().c_str(), 0) == 0) {
      files.push_back(entry.path());
    }
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace understudy::store

#include "api/storage.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include "api/account.h"

namespace understudy::api {

namespace fs = std::filesystem;

absl::StatusOr<Storage> Storage::Find(const StoreOptions& options) {
  if (options.data.native().find("://") != std::string::npos) {
    return absl::InvalidArgumentError("--data takes a folder; give a URL with --database");
  }
  const absl::StatusOr<fs::path> data =
      options.data.empty() ? AccountFolder("XDG_DATA_HOME", ".local/share") : fs::absolute(options.data);
  if (!data.ok()) return data.status();
  const absl::StatusOr<store::Location> location =
      options.database.empty() ? store::Location(*data / "understudy.db") : store::Location::OfUrl(options.database);
  if (!location.ok()) return location.status();
  return Storage{.data = *data, .location = *location};
}

absl::StatusOr<std::shared_ptr<void>> Storage::Lock() const {
  if (absl::Status status = MakePrivateFolder(data); !status.ok()) return status;
  if (location.shared()) return std::shared_ptr<void>();
  const int descriptor = open(data.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return absl::ErrnoToStatus(errno, "cannot open the folder " + data.string());
  std::shared_ptr<void> lock(nullptr, [descriptor](void*) { close(descriptor); });
  if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) return lock;
  if (errno != EWOULDBLOCK) return absl::ErrnoToStatus(errno, "cannot lock the folder " + data.string());
  return absl::FailedPreconditionError(
      fmt::format("another server is using {}; stop it, or choose another folder with --data", data.string()));
}

absl::StatusOr<std::unique_ptr<store::Database>> Storage::Open(bool migrate) const {
  auto database = store::Database::Open(location, migrate ? backups() : fs::path());
  if (!database.ok()) return location.Blame(database.status());
  return database;
}

}  // namespace understudy::api

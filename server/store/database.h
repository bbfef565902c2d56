// A store's database. Any thread may use it.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>

#include <atomic>
#include <filesystem>
#include <memory>
#include <optional>
#include <type_traits>
#include <vector>

#include "store/checkpointer.h"
#include "store/connection.h"
#include "store/location.h"
#include "store/pool.h"
#include "store/schema.h"

namespace understudy::store {

class Database {
 public:
  // Makes the schema, or brings it up to date once there is a backup in the folder `backups`. Leaves untouched a
  // database of a newer version, and one of an older if `backups` is empty.
  static absl::StatusOr<std::unique_ptr<Database>> Open(const Location& location, const std::filesystem::path& backups,
                                                        Migrations migrations = Schema());
  static absl::StatusOr<std::unique_ptr<Database>> Open(const std::filesystem::path& file) {
    return Open(Location(file), file.parent_path() / "backups");
  }

  const Location& location() const { return location_; }

  // Each runs `body`, which takes a Connection& and returns a Status or a StatusOr, and returns what it did or else a
  // failure of storage. The body must not call Read or Write.

  // Sees one snapshot, and waits for no writer.
  template <class Body>
  auto Read(const Body& body) {
    return Call(&Database::RunRead, body);
  }

  // All or nothing, and on the disk when it returns OK. It is the only writer among all processes, so keep it short.
  // Writes that arrive together share one commit, so the body may run on another caller's thread.
  template <class Body>
  auto Write(const Body& body) {
    return Call(&Database::RunWrite, body);
  }

  // The same for a write of megabytes.
  template <class Body>
  auto WriteBulk(const Body& body) {
    return Call(&Database::RunWriteBulk, body);
  }

  // The same for workers' changes to the queue, several of which run at once on PostgreSQL. See parts.h.
  template <class Body>
  auto WriteRows(const Body& body) {
    return Call(&Database::RunWriteRows, body);
  }

  // Removes from the database's own files what has been deleted, as far as docs/studies.md says. Fails if a long read
  // of SQLite, such as a backup, still sees it.
  absl::Status Scrub();

  // Finding out that the database is away can take seconds. While this is set, every transaction fails at once.
  void SetAway(bool away) { away_ = away; }

 private:
  using Transaction = Pool::Transaction;
  struct PendingWrite {
    Transaction body;
    absl::Status status;
    bool done = false;
  };

  explicit Database(const Location& location);

  template <class Body, class Result = std::invoke_result_t<Body, Connection&>>
  Result Call(absl::Status (Database::*run)(Transaction), const Body& body) {
    if (away_) return Away("it cannot be reached");
    if constexpr (std::is_same_v<Result, absl::Status>) {
      return (this->*run)(body);
    } else {
      Result result;
      const absl::Status status = (this->*run)([&](Connection& sql) { return (result = body(sql)).status(); });
      return status.ok() ? std::move(result) : Result(status);
    }
  }

  absl::Status RunRead(Transaction body);
  absl::Status RunWrite(Transaction body);
  absl::Status RunWriteBulk(Transaction body);
  absl::Status RunWriteRows(Transaction body);
  void Commit(const std::vector<PendingWrite*>& batch);

  const Location location_;
  Pool writer_;  // For the thread that set `committing_`.
  Pool others_;
  std::optional<Checkpointer> checkpointer_;  // For SQLite.
  std::atomic<bool> away_ = false;

  absl::Mutex write_mutex_;
  std::vector<PendingWrite*> pending_ ABSL_GUARDED_BY(write_mutex_);
  bool committing_ ABSL_GUARDED_BY(write_mutex_) = false;
};

}  // namespace understudy::store

// The SQLite database of a data folder. Any thread may use it.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>

#include <filesystem>
#include <memory>
#include <type_traits>
#include <vector>

#include "store/connection.h"

namespace understudy::store {

class Database {
 public:
  // Makes the file if it is missing and brings its schema up to date. Leaves one of a newer version untouched.
  static absl::StatusOr<std::unique_ptr<Database>> Open(const std::filesystem::path& file);

  // Each runs `body`, which takes a Connection& and returns a Status or a StatusOr, and returns what it did or else a
  // failure of storage. The body must not call Read or Write.

  // Sees one snapshot, and waits for no writer.
  template <class Body>
  auto Read(const Body& body) {
    return Call(&Database::RunRead, body);
  }

  // All or nothing, and on the disk when it returns OK. Writes that arrive together share one commit, so the body may
  // run on another caller's thread.
  template <class Body>
  auto Write(const Body& body) {
    return Call(&Database::RunWrite, body);
  }

  // Removes from the database's own files what has been deleted. Fails if a long read, such as a backup, still sees it.
  absl::Status Scrub();

 private:
  using Transaction = absl::FunctionRef<absl::Status(Connection&)>;
  struct PendingWrite {
    Transaction body;
    absl::Status status;
    bool done = false;
  };

  explicit Database(const std::filesystem::path& file) : file_(file), writer_(file) {}

  template <class Body, class Result = std::invoke_result_t<Body, Connection&>>
  Result Call(absl::Status (Database::*run)(Transaction), const Body& body) {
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
  void Commit(const std::vector<PendingWrite*>& batch);

  const std::filesystem::path file_;
  Connection writer_;  // For the thread that set `committing_`.

  absl::Mutex write_mutex_;
  std::vector<PendingWrite*> pending_ ABSL_GUARDED_BY(write_mutex_);
  bool committing_ ABSL_GUARDED_BY(write_mutex_) = false;

  absl::Mutex read_mutex_;
  std::vector<std::unique_ptr<Connection>> idle_readers_ ABSL_GUARDED_BY(read_mutex_);
};

}  // namespace understudy::store

#include "store/database.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_replace.h>
#include <absl/time/clock.h>
#include <fmt/format.h>

#include <limits>
#include <utility>

#include "store/backup.h"
#include "store/migration.h"
#include "store/processes.h"
#include "store/sqlite.h"

namespace understudy::store {
namespace {

constexpr int kMostPostgresReaders = 6;  // Each is a process there, and by default it allows 100 in all.
constexpr int kScrubTries = 100;

}  // namespace

Database::Database(const Location& location)
    : location_(location),
      writer_(location, 1),
      others_(location, location.shared() ? kMostPostgresReaders : std::numeric_limits<int>::max()) {
  if (!location.shared()) checkpointer_.emplace(location);
}

absl::StatusOr<std::unique_ptr<Database>> Database::Open(const Location& location, const std::filesystem::path& backups,
                                                         Migrations migrations) {
  std::unique_ptr<Database> database(new Database(location));
  const absl::StatusOr<int64_t> version =
      database->Read([&](Connection& sql) { return SchemaVersion(sql, migrations); });
  if (!version.ok()) return version.status();
  absl::Status status = Catching([&] {
    if (!location.shared()) UseWriteAheadLog(*location.Connect());
    return absl::OkStatus();
  });
  if (status.ok() && *version > 0 && *version < std::ssize(migrations)) {
    if (backups.empty()) return absl::FailedPreconditionError("it has an older format: start a server to migrate it");
    status = database->Write(&CheckUnused);
    const std::string label = fmt::format("before-version-{}", migrations.size());
    if (status.ok()) status = Backup(location, backups, label, migrations).status();
  }
  if (status.ok() && *version < std::ssize(migrations)) {
    status = database->Write([&](Connection& sql) { return UpgradeSchema(sql, migrations); });
  }
  if (!status.ok()) return status;
  return database;
}

// SQLite overwrites a deleted row with zeros, but not the copies that it left when it moved the row between pages, so
// the file is written anew. Old pages then stay in the log until that is emptied.
absl::Status Database::Scrub() {
  return Catching([&] {
    const std::unique_ptr<Connection> sql = location_.Connect();
    if (sql->shared()) {
      sql->Execute("VACUUM");
      return absl::OkStatus();
    }
    {
      // Writes queue up here, since on SQLite's own lock they would time out.
      write_mutex_.LockWhen(absl::Condition(+[](bool* committing) { return !*committing; }, &committing_));
      committing_ = true;
      write_mutex_.Unlock();
      const absl::Cleanup let_write = [&] {
        const absl::MutexLock lock(&write_mutex_);
        committing_ = false;
      };
      // Its working copy belongs beside the file, not in memory or in a folder that others share.
      const std::string folder = std::filesystem::absolute(location_.name()).parent_path();
      sql->Execute("PRAGMA temp_store = FILE");
      sql->Execute("PRAGMA temp_store_directory = '" + absl::StrReplaceAll(folder, {{"'", "''"}}) + "'");
      sql->Execute("VACUUM");
    }
    // Writers wait while this waits for readers, so it tries briefly and often.
    sql->Execute("PRAGMA busy_timeout = 100");
    for (int tries = 0; tries < kScrubTries; ++tries) {
      if (sql->Number("PRAGMA wal_checkpoint(TRUNCATE)") == 0) return absl::OkStatus();
      absl::SleepFor(absl::Milliseconds(200));
    }
    return absl::UnavailableError("a long read, such as a backup, keeps the database's log from being emptied");
  });
}

absl::Status Database::RunRead(Transaction body) { return others_.Transact(Access::kRead, body); }

absl::Status Database::RunWriteBulk(Transaction body) {
  return checkpointer_ ? checkpointer_->After([&] { return RunWrite(body); }) : RunWrite(body);
}

absl::Status Database::RunWriteRows(Transaction body) {
  return location_.shared() ? others_.Transact(Access::kWriteRows, body) : RunWrite(body);
}

absl::Status Database::RunWrite(Transaction body) {
  PendingWrite write{.body = body};
  std::vector<PendingWrite*> batch;
  {
    const absl::MutexLock lock(&write_mutex_);
    pending_.push_back(&write);
    const auto done_or_free = [&] { return write.done || !committing_; };
    write_mutex_.Await(absl::Condition(&done_or_free));
    if (write.done) return write.status;
    committing_ = true;
    batch.swap(pending_);
  }
  Commit(batch);
  const absl::MutexLock lock(&write_mutex_);
  for (PendingWrite* other : batch) other->done = true;
  committing_ = false;
  return write.status;
}

void Database::Commit(const std::vector<PendingWrite*>& batch) {
  const absl::Status committed = writer_.Transact(Access::kWrite, [&](Connection& sql) {
    if (checkpointer_) CopyLogOnCommit(sql, !checkpointer_->busy());
    if (batch.size() == 1) return batch[0]->body(sql);
    for (PendingWrite* write : batch) {
      sql.Execute("SAVEPOINT one");
      write->status = Catching([&] { return write->body(sql); });
      if (!write->status.ok()) {
        // After some failures, such as a full disk or a lost connection, the whole transaction is gone.
        const absl::Status undone = Catching([&] {
          sql.Execute("ROLLBACK TO one");
          return absl::OkStatus();
        });
        if (!undone.ok()) throw StorageError{IsAway(undone) ? undone : write->status};
      }
      sql.Execute("RELEASE one");
    }
    return absl::OkStatus();
  });
  if (committed.ok()) return;
  for (PendingWrite* write : batch) write->status = committed;
}

}  // namespace understudy::store

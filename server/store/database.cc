#include "store/database.h"

#include <absl/time/clock.h>

#include <utility>

#include "store/schema.h"

namespace understudy::store {
namespace {

constexpr size_t kMostIdleReaders = 8;

absl::Status Catching(absl::FunctionRef<absl::Status()> work) {
  try {
    return work();
  } catch (const StorageError& error) {
    return error.status;
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> Database::Open(const std::filesystem::path& file) {
  std::unique_ptr<Database> database;
  absl::Status status = Catching([&] {
    database.reset(new Database(file));
    Connection& sql = database->writer_;
    if (absl::Status known = CheckSchema(sql); !known.ok()) return known;
    for (const char* setting :
         {"PRAGMA journal_mode = WAL", "PRAGMA journal_size_limit = 16777216", "PRAGMA secure_delete = ON"}) {
      sql.Rows<std::string>(setting);
    }
    sql.Execute("PRAGMA synchronous = FULL");
    sql.Execute("PRAGMA foreign_keys = ON");
    sql.Execute("PRAGMA temp_store = MEMORY");
    return absl::OkStatus();
  });
  if (status.ok()) status = database->Write(&UpgradeSchema);
  if (!status.ok()) return status;
  return database;
}

// `secure_delete` overwrites deleted rows with zeros, but their old pages stay in the log until that is emptied.
absl::Status Database::Scrub() {
  return Catching([&] {
    Connection sql(file_);
    sql.Rows<int64_t>("PRAGMA busy_timeout = 200");  // Writers wait while it does.
    for (int attempt = 0; attempt < 100; ++attempt) {
      const auto [busy, logged, moved] = sql.Rows<int64_t, int64_t, int64_t>("PRAGMA wal_checkpoint(TRUNCATE)").at(0);
      if (busy == 0) return absl::OkStatus();
      absl::SleepFor(absl::Milliseconds(100));
    }
    return absl::UnavailableError("the data is deleted, but a reader keeps it in the database's log; try again");
  });
}

absl::Status Database::RunRead(Transaction body) {
  std::unique_ptr<Connection> reader;
  {
    const absl::MutexLock lock(&read_mutex_);
    if (!idle_readers_.empty()) {
      reader = std::move(idle_readers_.back());
      idle_readers_.pop_back();
    }
  }
  return Catching([&] {
    if (!reader) reader = std::make_unique<Connection>(file_);
    reader->Execute("BEGIN");
    absl::Status status = body(*reader);
    reader->Execute("COMMIT");
    const absl::MutexLock lock(&read_mutex_);
    if (idle_readers_.size() < kMostIdleReaders) idle_readers_.push_back(std::move(reader));
    return status;
  });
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
  const absl::Status committed = Catching([&] {
    // A deferred transaction would fail at once, whatever the timeout, if another process wrote after its first read.
    writer_.Execute("BEGIN IMMEDIATE");
    for (PendingWrite* write : batch) {
      writer_.Execute("SAVEPOINT one");
      write->status = write->body(writer_);
      if (!write->status.ok()) writer_.Execute("ROLLBACK TO one");
      writer_.Execute("RELEASE one");
    }
    writer_.Execute("COMMIT");
    return absl::OkStatus();
  });
  if (committed.ok()) return;
  for (PendingWrite* write : batch) write->status = committed;
  // This fails, harmlessly, if SQLite has already rolled back by itself.
  Catching([&] {
    writer_.Execute("ROLLBACK");
    return absl::OkStatus();
  }).IgnoreError();
}

}  // namespace understudy::store

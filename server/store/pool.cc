#include "store/pool.h"

#include <absl/cleanup/cleanup.h>

#include <utility>

namespace understudy::store {
namespace {

constexpr size_t kMostIdle = 8;

bool Positive(int* number) { return *number > 0; }

}  // namespace

absl::Status Pool::Transact(Access access, Transaction body) {
  std::unique_ptr<Connection> idle;
  {
    const absl::MutexLock lock(&mutex_, absl::Condition(&Positive, &free_));
    --free_;
    if (!idle_.empty()) {
      idle = std::move(idle_.back());
      idle_.pop_back();
    }
  }
  // A connection that fails is closed, which rolls back.
  std::unique_ptr<Connection> sound;
  const absl::Cleanup give_back = [&] {
    const absl::MutexLock lock(&mutex_);
    ++free_;
    if (sound && idle_.size() < kMostIdle) idle_.push_back(std::move(sound));
  };
  return Catching([&] {
    std::unique_ptr<Connection> sql = Begin(access, std::move(idle));
    absl::Status status = body(*sql);
    sql->Execute(status.ok() ? "COMMIT" : "ROLLBACK");
    sound = std::move(sql);
    return status;
  });
}

std::unique_ptr<Connection> Pool::Begin(Access access, std::unique_ptr<Connection> idle) {
  try {
    if (idle) {
      idle->Begin(access);
      return idle;
    }
  } catch (const StorageError&) {
    // PostgreSQL may only have restarted since the connections were last used.
    if (!location_.shared()) throw;
    const absl::MutexLock lock(&mutex_);
    idle_.clear();
  }
  std::unique_ptr<Connection> sql = location_.Connect();
  sql->Begin(access);
  return sql;
}

}  // namespace understudy::store

// Gives parts to this server's workers, without polling and in as few commits as possible.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/synchronization/mutex.h>

#include <optional>
#include <string>
#include <vector>

#include "jobs/outbox.h"
#include "store/database.h"
#include "store/parts.h"

namespace understudy::jobs {

inline constexpr absl::Duration kLease = absl::Seconds(30);

// Any thread may use it.
class Dispatcher {
 public:
  using Transaction = absl::FunctionRef<absl::Status(store::Connection&)>;

  Dispatcher(store::Database& database, Outbox& outbox, absl::Duration lease);

  // This process's name, under which it claims.
  const std::string& holder() const { return holder_; }
  absl::Duration lease() const { return lease_; }
  int64_t LeaseEnd(const store::Connection& sql) const { return sql.Clock() + absl::ToInt64Microseconds(lease_); }

  // Commits a change that adds parts to the queue. If a worker is idle, the same commit claims a part for it.
  absl::Status Offer(Transaction change);

  // The same for urgent parts.
  absl::Status OfferUrgent(Transaction change);
  // For a spare worker: returns once a part that it wants may have been left waiting since the last call.
  void AwaitBacklog(store::Wanted wanted);

  // For a worker that is free: claims its next part.
  absl::StatusOr<std::optional<store::Assignment>> Claim(store::Wanted wanted);
  // The same after committing its last change, which needs `access`. One commit does both where that is safe.
  absl::StatusOr<std::optional<store::Assignment>> Exchange(Transaction change, store::Access access,
                                                            store::Wanted wanted);

  // For a worker that found nothing to claim: waits for a part, or until it is worth asking again.
  std::optional<store::Assignment> Idle(int64_t version, absl::Duration timeout);

  // Changes whenever there may be more to claim. Read it before claiming, and give it to Idle.
  int64_t version() const;

  // Makes every idle worker of this process ask again, and the spare ones.
  void Wake(bool urgent = true);

 private:
  struct IdleWorker {
    bool reserved = false;
    bool answered = false;
    std::optional<store::Assignment> assignment;
  };

  store::Database& database_;
  Outbox& outbox_;
  const std::string holder_;
  const absl::Duration lease_;

  mutable absl::Mutex mutex_;
  std::vector<IdleWorker*> idle_ ABSL_GUARDED_BY(mutex_);  // The last was busy last, so its kernels are the warmest.
  int64_t version_ ABSL_GUARDED_BY(mutex_) = 0;
  bool urgent_ ABSL_GUARDED_BY(mutex_) = true;  // The last server may have left some.
  bool backlog_ ABSL_GUARDED_BY(mutex_) = true;
};

}  // namespace understudy::jobs

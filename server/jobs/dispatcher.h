// Gives parts to this server's workers, without polling and in as few commits as possible.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/synchronization/mutex.h>

#include <optional>
#include <string>
#include <vector>

#include "store/database.h"
#include "store/parts.h"

namespace understudy::jobs {

inline constexpr absl::Duration kLease = absl::Seconds(30);
int64_t LeaseEnd();

// Any thread may use it.
class Dispatcher {
 public:
  using Transaction = absl::FunctionRef<absl::Status(store::Connection&)>;

  explicit Dispatcher(store::Database& database);

  // Commits a change that adds parts to the queue. If a worker is idle, the same commit claims a part for it.
  absl::Status Offer(Transaction change);

  // The same for urgent parts, which also end the wait of AwaitUrgent.
  absl::Status OfferUrgent(Transaction change);
  // Returns once an urgent part may have come since the last call.
  void AwaitUrgent();

  // For a worker that is free: commits its last change, and claims its next part in the same commit.
  absl::StatusOr<std::optional<store::Assignment>> Exchange(Transaction change, bool urgent_only);

  // For a worker that found nothing to claim: waits for a part, or until it is worth asking again.
  std::optional<store::Assignment> Idle(int64_t version, absl::Duration timeout);

  // Changes whenever there may be more to claim. Read it before Exchange, and give it to Idle.
  int64_t version() const;

  // Makes every idle worker ask again, and ends the wait of AwaitUrgent.
  void Wake();

 private:
  struct IdleWorker {
    bool reserved = false;
    bool answered = false;
    std::optional<store::Assignment> assignment;
  };

  store::Database& database_;
  const std::string holder_;

  mutable absl::Mutex mutex_;
  std::vector<IdleWorker*> idle_ ABSL_GUARDED_BY(mutex_);  // The last was busy last, so its kernels are the warmest.
  int64_t version_ ABSL_GUARDED_BY(mutex_) = 0;
  bool urgent_ ABSL_GUARDED_BY(mutex_) = true;  // The last server may have left some.
};

}  // namespace understudy::jobs

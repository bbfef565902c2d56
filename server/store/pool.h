// A database's connections, which are made when needed and made again after a failure. Any thread may use it.
#pragma once

#include <absl/synchronization/mutex.h>

#include <memory>
#include <vector>

#include "store/connection.h"
#include "store/location.h"

namespace understudy::store {

class Pool {
 public:
  using Transaction = absl::FunctionRef<absl::Status(Connection&)>;

  // With more than `most` transactions at once, the others wait.
  Pool(const Location& location, int most) : location_(location), free_(most) {}

  // Commits if `body` returns OK.
  absl::Status Transact(Access access, Transaction body);

 private:
  std::unique_ptr<Connection> Begin(Access access, std::unique_ptr<Connection> idle);

  const Location location_;

  absl::Mutex mutex_;
  int free_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::unique_ptr<Connection>> idle_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace understudy::store

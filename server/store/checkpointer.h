// Copies SQLite's log into its file on a thread of its own. That takes as long as writing the log did, and adds nothing
// to a commit's safety, so large writes leave it to this rather than wait for it.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>
#include <absl/synchronization/mutex.h>

#include <cstdint>
#include <thread>

#include "store/location.h"

namespace understudy::store {

// Any thread may use it.
class Checkpointer {
 public:
  explicit Checkpointer(const Location& location) : location_(location), thread_(&Checkpointer::Run, this) {}
  ~Checkpointer();

  // Runs `write`, and then begins a copy. Waits for that only if the log has grown too long.
  absl::Status After(absl::FunctionRef<absl::Status()> write);

  // Whether a copy is to come or under way, so that a commit need make none.
  bool busy() const;

 private:
  void Run();

  const Location location_;
  mutable absl::Mutex mutex_;
  int writing_ ABSL_GUARDED_BY(mutex_) = 0;
  // Count the writes that have ended, and those of them that have been copied.
  int64_t written_ ABSL_GUARDED_BY(mutex_) = 0;
  int64_t copied_ ABSL_GUARDED_BY(mutex_) = 0;
  int64_t log_bytes_ ABSL_GUARDED_BY(mutex_) = 0;  // As of the last copy.
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};

}  // namespace understudy::store

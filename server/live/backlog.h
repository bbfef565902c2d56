// Writes that found the database away, kept in memory and repeated in order until it is back.
#pragma once

#include <absl/status/status.h>
#include <absl/synchronization/mutex.h>
#include <absl/synchronization/notification.h>
#include <absl/time/time.h>

#include <functional>
#include <list>
#include <thread>

namespace understudy::live {

// Whether it is the failure EPISODE_WAITING, with which a write has been kept.
bool IsWaiting(const absl::Status& status);

// Any thread may use it.
class Backlog {
 public:
  // It may run again even after it has been committed, and must then store nothing twice.
  using Write = std::function<absl::Status()>;

  explicit Backlog(size_t most_bytes) : most_bytes_(most_bytes), thread_(&Backlog::Repeat, this) {}
  // What one more try cannot store is lost.
  ~Backlog();

  // Runs the write after all that wait. If the database is away, keeps it, unless its `bytes` no longer fit.
  absl::Status Run(size_t bytes, Write write);
  // Runs all that wait. Fails only if the database is away.
  absl::Status Flush();
  // Returns once none waits, or at the deadline.
  void Drain(absl::Time deadline);

 private:
  struct Kept {
    size_t bytes = 0;
    Write write;
  };

  void Repeat();

  const size_t most_bytes_;
  absl::Mutex flushing_;  // Only its holder removes a write.
  absl::Mutex mutex_ ABSL_ACQUIRED_AFTER(flushing_);
  std::list<Kept> kept_ ABSL_GUARDED_BY(mutex_);
  size_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::Notification stop_;
  std::thread thread_;
};

}  // namespace understudy::live

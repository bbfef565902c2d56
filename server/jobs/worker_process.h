// The server's handle on one worker process.
#pragma once

#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>
#include <sys/types.h>

#include <atomic>
#include <memory>
#include <string>

#include "jobs/worker.h"

namespace understudy::jobs {

struct WorkerEnd {
  enum class Cause : uint8_t {
    kKilled,  // By the server or from outside, and so no fault of its job.
    kCrashed,
    kOutOfMemory,
    kTimeLimit,
    kMemoryLimit,
  };
  Cause cause = Cause::kKilled;
  std::string description;
};

// The worker dies with the thread that started it, and only that thread may use this, except for Kill.
class WorkerProcess {
 public:
  // Returns once the worker is ready, so that a failure to start is never blamed on a job.
  static absl::StatusOr<std::unique_ptr<WorkerProcess>> Start(const WorkerOptions& options);

  WorkerProcess(pid_t pid, int socket, int64_t memory_limit);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  int socket() const { return socket_; }

  // Whether a worker that has no work is still there, and not doomed by Kill.
  bool Alive() const;

  // Ends it whatever it is doing, and makes Send and Receive fail at once. Any thread may call this.
  void Kill();

  // See yielding.h.
  void Yield(bool on);

  // Waits up to 10 ms for something to receive, or for the worker's end; false if neither came. Meanwhile it yields if
  // there are robots, and is ended if it holds more memory than its limit.
  bool AwaitFrame(const std::atomic<int>& robots);

  // Waits for the end of a worker whose socket has failed. Call it once at most.
  WorkerEnd Reap();

 private:
  void CheckMemory();

  const int socket_;
  const int64_t memory_limit_;  // MiB.
  absl::Time next_memory_check_ = absl::InfinitePast();
  bool over_memory_limit_ = false;
  absl::Mutex mutex_;
  pid_t pid_ ABSL_GUARDED_BY(mutex_);  // 0 once it may belong to another process.
  bool killed_ ABSL_GUARDED_BY(mutex_) = false;
  bool yielding_ = false;

  // The machine's count of kills for lack of memory, as of two seconds ago at most while the worker runs.
  int64_t memory_kills_;
  absl::Time memory_kills_read_ = absl::InfinitePast();
};

}  // namespace understudy::jobs

// Runs the queue's jobs on worker processes, for as long as it lives.
#pragma once

#include <absl/status/statusor.h>
#include <absl/synchronization/notification.h>

#include <memory>
#include <thread>
#include <vector>

#include "jobs/queue.h"
#include "jobs/worker.h"

namespace understudy::jobs {

class Supervisor {
 public:
  // No other server may be using the database: what is claimed there is taken to be left from a crash.
  static absl::StatusOr<std::unique_ptr<Supervisor>> Start(Queue& queue, int workers, const WorkerOptions& options);

  explicit Supervisor(Queue& queue) : queue_(queue) {}
  // Ends the workers and every watch of a job, and puts unfinished parts back in the queue.
  ~Supervisor();

 private:
  // Renews the leases of running parts, and releases those that end before `time`.
  absl::Status TendLeases(int64_t time);
  void KeepHouse();

  Queue& queue_;
  absl::Notification stop_;
  std::vector<std::jthread> threads_;
};

}  // namespace understudy::jobs

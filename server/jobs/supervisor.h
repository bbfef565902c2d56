// Runs the queue's jobs on worker processes, for as long as it lives.
#pragma once

#include <absl/status/statusor.h>
#include <absl/synchronization/notification.h>

#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "jobs/peers.h"
#include "jobs/queue.h"
#include "jobs/worker.h"

namespace understudy::jobs {

class Supervisor {
 public:
  // Unless the database is a shared one, no other server may be using it: what is claimed there is taken to be left
  // from a crash.
  static absl::StatusOr<std::unique_ptr<Supervisor>> Start(Queue& queue, int workers, const WorkerOptions& options);

  Supervisor(Queue& queue, int workers) : queue_(queue), workers_(workers) {}
  // Ends the workers and every watch of a job, and puts unfinished parts back in the queue.
  ~Supervisor();

 private:
  // Renews the leases of this process and its running parts, and stops those that it has lost. Returns whether the
  // lease of any part has lapsed.
  absl::StatusOr<bool> Renew();
  // Puts back in the queue the parts whose leases have lapsed, or `all` that are claimed.
  absl::Status Reclaim(bool all);
  void TendLeases();
  void KeepHouse();
  // False once this stops.
  bool Rest();

  Queue& queue_;
  const int workers_;
  absl::Notification stop_;
  std::optional<Peers> peers_;
  std::vector<std::jthread> threads_;
};

}  // namespace understudy::jobs

// Keeps one worker process running, feeds it parts of jobs, and stores what comes back.
#pragma once

#include <absl/synchronization/notification.h>

#include <memory>
#include <optional>

#include "jobs/blob_link.h"
#include "jobs/link.h"
#include "jobs/queue.h"
#include "jobs/worker_process.h"

namespace understudy::jobs {

// A job fails once one of its parts has brought down its worker this many times.
inline constexpr int kMostCrashes = 3;

class Runner {
 public:
  Runner(Queue& queue, WorkerOptions options) : queue_(queue), options_(std::move(options)) {}

  // Returns, with its worker gone and its part back in the queue, once the queue's board is closed and `stop` is set.
  void Run(const absl::Notification& stop);
  // The same for a spare worker that takes `wanted` parts alone, and exists only while the others leave any waiting.
  void RunSpare(const absl::Notification& stop, store::Wanted wanted);

 private:
  // Does one thing: runs a part, or asks or waits for one.
  void Step(const absl::Notification& stop);
  void Retire();
  absl::Status EnsureWorker();
  // Runs a part to whatever end it comes to, and records that.
  absl::Status RunPart(const store::Assignment& assignment);
  absl::Status Finish(const store::Assignment& assignment, const Frame& done, int64_t chunks, const std::string& last,
                      const BlobServer& blobs);
  absl::Status WorkerLost(const store::Assignment& assignment);
  absl::Status Release(const store::Claim& claim, bool crashed);
  absl::Status Fail(const store::Claim& claim, const v1::Error& error);
  // Takes the part that `claim` gives, if any, as the next.
  absl::Status Take(absl::FunctionRef<absl::StatusOr<std::optional<store::Assignment>>()> claim);
  // Repeats a write for as long as the database is away, unless the board closes.
  absl::Status Insist(absl::FunctionRef<absl::Status()> write);
  WorkerEnd Bury();

  Queue& queue_;
  const WorkerOptions options_;
  std::unique_ptr<WorkerProcess> worker_;
  store::Wanted wanted_ = store::Wanted::kAny;
  std::optional<store::Assignment> next_;
  std::optional<int64_t> empty_at_;  // The dispatcher's version when there was last nothing to claim.
};

}  // namespace understudy::jobs

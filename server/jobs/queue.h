// Jobs as the API sees them.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <atomic>
#include <functional>
#include <string>
#include <vector>

#include "jobs/board.h"
#include "jobs/dispatcher.h"
#include "jobs/metrics.h"
#include "store/database.h"
#include "understudy/v1/jobs.pb.h"

namespace understudy::jobs {

// Any thread may use it. store/results.h reads results.
class Queue {
 public:
  // `workers` is how many this process has.
  Queue(store::Database& database, prometheus::Registry& registry, int workers, absl::Duration lease = kLease)
      : database_(database),
        outbox_(database.location().shared()),
        dispatcher_(database, outbox_, lease),
        board_(outbox_),
        metrics_(registry),
        workers_(workers) {}

  // Returns the job's id once it is on the disk. Gives up waiting for a scene's registration if `keep_waiting` returns
  // false.
  absl::StatusOr<int64_t> Submit(const v1::JobRequest& request, const std::string& owner,
                                 const std::function<bool()>& keep_waiting = nullptr);

  absl::StatusOr<v1::Job> Get(int64_t id, bool with_request = false);
  // Without those that hold data of a study of which `reader` is not a member.
  absl::StatusOr<std::vector<v1::Job>> List(v1::Job::State state, int64_t before, int limit,
                                            const std::string& reader = "");

  // Returns the job once it is done. Until then, calls `observe` whenever it may have changed and at least once a
  // second, and gives up if that returns false. Its progress never goes back.
  absl::StatusOr<v1::Job> Watch(int64_t id, absl::FunctionRef<bool(const v1::Job&)> observe);

  absl::StatusOr<v1::Job> Cancel(int64_t id);
  // Fails the job of a claim that still holds.
  absl::Status Fail(const store::Claim& claim, const v1::Error& error);
  // Returns once all of it has been erased.
  absl::Status Delete(int64_t id, const std::string& actor);

  // Erases what deleted and aborted jobs have left, and unused blobs, in many short transactions, unless the board
  // closes first.
  absl::Status EraseDiscarded();
  // Updates the metrics that are read from the database.
  absl::Status Measure();

  store::Database& database() { return database_; }
  Outbox& outbox() { return outbox_; }
  Dispatcher& dispatcher() { return dispatcher_; }
  Board& board() { return board_; }
  Metrics& metrics() { return metrics_; }
  // How many streams are open that run by the wall clock, to which workers give way.
  std::atomic<int>& robots() { return robots_; }

 private:
  // How many workers to spread a large job over: those of all processes.
  int AllWorkers();
  // Ends a job and stops its work, unless it is done or a `claim` is given that no longer holds.
  absl::Status Abort(int64_t id, v1::Job::State state, const v1::Error& error, const store::Claim* claim);

  store::Database& database_;
  Outbox outbox_;
  Dispatcher dispatcher_;
  Board board_;
  Metrics metrics_;
  std::atomic<int> robots_ = 0;
  const int workers_;
};

}  // namespace understudy::jobs

#include "jobs/queue.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "jobs/prepare.h"
#include "store/audit.h"
#include "store/blobs.h"
#include "store/chunks.h"
#include "store/jobs.h"
#include "store/processes.h"
#include "store/queue_limit.h"
#include "wire/error.h"

namespace understudy::jobs {

using store::Connection;

absl::StatusOr<int64_t> Queue::Submit(const v1::JobRequest& request, const std::string& owner,
                                      const std::function<bool()>& keep_waiting) {
  absl::StatusOr<store::NewJob> job = Identify(request, owner);
  if (!job.ok()) return job.status();
  store::Reader reader{database_, owner};
  const PrepareContext context{reader, AllWorkers(), *this, keep_waiting};
  if (absl::Status status = Prepare(request, context, *job); !status.ok()) {
    // A retry must find its job even if what that needed, such as its plant, has gone since.
    const int64_t twin = database_.Read([&](Connection& sql) { return store::FindTwin(sql, *job); }).value_or(0);
    if (twin != 0) return twin;
    return status;
  }
  int64_t id = 0;
  const absl::Status status = dispatcher_.Offer([&](Connection& sql) {
    const absl::StatusOr<int64_t> twin = store::FindTwin(sql, *job);
    if (!twin.ok()) return twin.status();
    absl::Status room = *twin != 0 ? absl::OkStatus() : store::CheckRoomInQueue(sql, owner);
    if (room.ok()) id = *twin != 0 ? *twin : store::InsertJob(sql, *job);
    return room;
  });
  if (!status.ok()) return status;
  return id;
}

int Queue::AllWorkers() {
  if (!database_.location().shared()) return workers_;
  return database_
      .Read([](Connection& sql) -> absl::StatusOr<int> { return static_cast<int>(store::CountWorkers(sql)); })
      .value_or(workers_);
}

absl::StatusOr<v1::Job> Queue::Get(int64_t id, bool with_request) {
  absl::StatusOr<v1::Job> job = database_.Read(
      [&](Connection& sql) { return with_request ? store::GetJobWithRequest(sql, id) : store::GetJob(sql, id); });
  if (job.ok()) board_.AddProgress(*job);
  return job;
}

absl::StatusOr<std::vector<v1::Job>> Queue::List(v1::Job::State state, int64_t before, int limit,
                                                 const std::string& reader) {
  return database_.Read([&](Connection& sql) -> absl::StatusOr<std::vector<v1::Job>> {
    std::vector<v1::Job> jobs = store::ListJobs(sql, state, before, limit, reader);
    for (v1::Job& job : jobs) {
      board_.AddProgress(job);
      if (job.progress().has_weights()) job.mutable_progress()->clear_weights();  // A page must stay small.
      if (job.progress().has_losses()) job.mutable_progress()->clear_losses();
    }
    return jobs;
  });
}

absl::StatusOr<v1::Job> Queue::Watch(int64_t id, absl::FunctionRef<bool(const v1::Job&)> observe) {
  Board::Watcher watcher(board_, id);
  absl::StatusOr<v1::Job> job = Get(id);
  for (double fraction = 0; job.ok() && !job->done();) {
    fraction = std::max(fraction, job->progress().fraction());
    job->mutable_progress()->set_fraction(fraction);
    if (!observe(*job)) return absl::CancelledError("the watcher went away");
    if (board_.closed()) {
      return wire::Failure(absl::StatusCode::kUnavailable, "SHUTTING_DOWN",
                           fmt::format("the server is stopping; job {} will go on when it starts again", id),
                           {{"job", std::to_string(id)}});
    }
    watcher.Wait(absl::Seconds(1));
    // The job outlasts a restart of the database, and so does watching it.
    if (absl::StatusOr<v1::Job> now = Get(id); !store::IsAway(now.status())) job = std::move(now);
  }
  return job;
}

absl::StatusOr<v1::Job> Queue::Cancel(int64_t id) {
  const absl::Status why = wire::Failure(absl::StatusCode::kCancelled, "JOB_CANCELLED", "the job was cancelled");
  if (absl::Status status = Abort(id, v1::Job::CANCELLED, wire::ToWire(why), nullptr); !status.ok()) return status;
  return Get(id);
}

absl::Status Queue::Fail(const store::Claim& claim, const v1::Error& error) {
  return Abort(claim.job, v1::Job::FAILED, error, &claim);
}

absl::Status Queue::Abort(int64_t id, v1::Job::State state, const v1::Error& error, const store::Claim* claim) {
  std::optional<std::string> kind;
  absl::Status status = database_.Write([&](Connection& sql) {
    if (claim == nullptr || store::Holds(sql, *claim)) kind = store::AbortJob(sql, id, state, error);
    return absl::OkStatus();
  });
  if (status.ok() && kind) {
    metrics_.JobEnded(*kind, state);
    board_.Stop(id);
    board_.Announce(id);
  }
  return status;
}

absl::Status Queue::Delete(int64_t id, const std::string& actor) {
  const absl::Status status = database_.Write([&](Connection& sql) {
    store::Audit(sql, actor, "delete", fmt::format("job {}", id));
    return store::DeleteJob(sql, id);
  });
  return status.ok() ? EraseDiscarded() : status;
}

absl::Status Queue::EraseDiscarded() {
  absl::StatusOr<bool> more = true;
  while (more.ok() && *more && !board_.closed()) {
    more = database_.Write([](Connection& sql) -> absl::StatusOr<bool> {
      return store::EraseDiscardedChunk(sql) || store::EraseUnusedBlobChunk(sql);
    });
  }
  return more.status();
}

absl::Status Queue::Measure() {
  return database_.Read([&](Connection& sql) {
    metrics_.queue_depth.Set(static_cast<double>(store::CountWaitingParts(sql)));
    return absl::OkStatus();
  });
}

}  // namespace understudy::jobs

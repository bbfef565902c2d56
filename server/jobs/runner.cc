#include "jobs/runner.h"

#include <absl/cleanup/cleanup.h>
#include <absl/time/clock.h>
#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <array>
#include <utility>

#include "base/stopwatch.h"
#include "store/revisions.h"
#include "store/values.h"
#include "wire/error.h"

namespace understudy::jobs {
namespace {

using store::Connection;

constexpr absl::Duration kPause = absl::Seconds(1);
constexpr absl::Duration kBetweenTries = absl::Milliseconds(200);
constexpr absl::Duration kPatience = absl::Milliseconds(100);  // For a worker to become free, before a spare starts.
constexpr double kSecondsOfSmallPart = 0.01;
constexpr std::array kCauseLabels = {"killed", "crashed", "out_of_memory", "time_limit", "memory_limit"};

template <class Message>
Message Unpack(const Frame& frame) {
  Message message;
  message.ParseFromString(frame.message);
  return message;
}

// Whether all that the head holds is what every job's does.
bool IsPlain(const v1::JobResult& head) {
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  v1::JobResult::GetReflection()->ListFields(head, &fields);
  return fields.empty() || fields.back()->number() <= v1::JobResult::kTimingFieldNumber;
}

}  // namespace

void Runner::Run(const absl::Notification& stop) {
  while (!stop.HasBeenNotified()) Step(stop);
  Retire();
}

void Runner::RunSpare(const absl::Notification& stop, store::Wanted wanted) {
  wanted_ = wanted;
  const auto needed = [&] {
    return queue_.database()
        .Read([&](Connection& sql) -> absl::StatusOr<bool> { return !store::OwnersInTurn(sql, wanted).empty(); })
        .value_or(false);
  };
  while (!stop.HasBeenNotified()) {
    queue_.dispatcher().AwaitBacklog(wanted);
    if (wanted != store::Wanted::kUrgent) stop.WaitForNotificationWithTimeout(kPatience);
    for (; !stop.HasBeenNotified() && (next_ || needed()); empty_at_.reset()) Step(stop);
    Retire();
  }
}

void Runner::Step(const absl::Notification& stop) {
  absl::Status status = EnsureWorker();
  if (status.ok() && next_) {
    status = RunPart(*std::exchange(next_, std::nullopt));
    if (worker_) worker_->Yield(false);
  } else if (status.ok() && empty_at_) {
    next_ = queue_.dispatcher().Idle(*std::exchange(empty_at_, std::nullopt), kPause);
  } else if (status.ok()) {
    status = Take([&] { return queue_.dispatcher().Claim(wanted_); });
  }
  if (status.ok()) return;
  // A part whose end could not be recorded comes back when its lease lapses.
  const bool away = store::IsAway(status);
  if (!away) spdlog::error("{}", status.ToString(absl::StatusToStringMode::kWithNoExtraData));
  stop.WaitForNotificationWithTimeout(away ? kBetweenTries : kPause);
}

void Runner::Retire() {
  if (next_) Release(next_->claim, false).IgnoreError();
  if (worker_) queue_.metrics().workers.Decrement();
  worker_.reset();
}

absl::Status Runner::EnsureWorker() {
  if (worker_ && !worker_->Alive()) Bury();
  if (worker_) return absl::OkStatus();
  absl::StatusOr<std::unique_ptr<WorkerProcess>> started = WorkerProcess::Start(options_);
  if (!started.ok()) return started.status();
  worker_ = *std::move(started);
  queue_.metrics().workers.Increment();
  return absl::OkStatus();
}

absl::Status Runner::RunPart(const store::Assignment& assignment) {
  const store::Claim& claim = assignment.claim;
  Metrics& metrics = queue_.metrics();
  if (assignment.waited_seconds) metrics.queue_wait.Observe(*assignment.waited_seconds);
  metrics.busy_workers.Increment();
  const absl::Cleanup not_busy = [&] { metrics.busy_workers.Decrement(); };

  std::optional<Board::Entry> entry(std::in_place, queue_.board(), claim, [&worker = *worker_] { worker.Kill(); });
  Send(worker_->socket(), {.signal = Signal::kWork, .part = assignment.part}, assignment.request);
  const Stopwatch running;
  bool checked = false;

  // Each chunk is committed when the next comes, so no write is long; the last shares the commit that ends the part.
  std::string chunk;
  int64_t chunks = 0;
  BlobServer blobs(queue_.database(), claim);
  absl::Status stored;
  while (stored.ok()) {
    // A cancellation between the claim and the entry found nothing to stop. A small part is not worth asking about.
    if (!checked && running.Seconds() >= kSecondsOfSmallPart) {
      checked = true;
      const absl::StatusOr<bool> wanted =
          queue_.database().Read([&](Connection& sql) -> absl::StatusOr<bool> { return store::Holds(sql, claim); });
      if (!wanted.value_or(true)) worker_->Kill();
    }
    if (!worker_->AwaitFrame(queue_.robots())) continue;
    std::optional<Frame> frame = Receive(worker_->socket());
    if (!frame) {
      entry.reset();
      return WorkerLost(assignment);
    }
    if (frame->signal == Signal::kProgress) {
      entry->Report(Unpack<v1::Job::Progress>(*frame));
    } else if (BlobServer::Takes(frame->signal)) {
      stored = blobs.Serve(*frame, worker_->socket());
    } else if (frame->signal == Signal::kChunk) {
      if (chunks > 0) {
        const auto add = [&](Connection& sql) {
          store::AddResultChunk(sql, claim, chunks - 1, chunk);
          return absl::OkStatus();
        };
        stored = Insist([&] { return queue_.database().WriteRows(add); });
      }
      chunk = std::move(frame->message);
      ++chunks;
    } else {
      entry.reset();
      if (frame->signal == Signal::kFailed) return Fail(claim, Unpack<v1::Error>(*frame));
      stored = Finish(assignment, *frame, chunks, chunk, blobs);
      if (stored.ok()) return stored;
    }
  }
  entry.reset();
  worker_->Kill();
  if (store::IsAway(stored)) return Release(claim, false);
  spdlog::error("job {}: cannot store its result: {}", claim.job, std::string(stored.message()));
  return Fail(claim, wire::ToWire(stored));
}

absl::Status Runner::Finish(const store::Assignment& assignment, const Frame& done, int64_t chunks,
                            const std::string& last, const BlobServer& blobs) {
  const auto reported = Unpack<v1::JobResult>(done);
  queue_.metrics().PartFinished(reported.timing(), done.compiler);
  bool succeeded = false;
  const auto finish = [&](Connection& sql) {
    v1::JobResult head = reported;
    if (absl::Status published = blobs.Publish(sql, head); !published.ok()) return published;
    if (assignment.part.count > 1) head.clear_recording();  // It is one of several, which the result names itself.
    if (head.has_saved() && store::Holds(sql, assignment.claim)) {
      absl::Status saved = store::SavePlantOfJob(sql, assignment.claim.job, *head.mutable_saved());
      if (!saved.ok()) return saved;
    }
    if (head.has_policy() && store::Holds(sql, assignment.claim)) {
      absl::Status saved = store::SavePolicyOfJob(sql, assignment.claim.job, *head.mutable_policy());
      if (!saved.ok()) return saved;
    }
    store::AddResultChunk(sql, assignment.claim, chunks - 1, last);
    succeeded = store::FinishPart(sql, assignment.claim, head);
    return absl::OkStatus();
  };
  // Storing anything under a name, such as a recording or a plant, takes the only writer.
  const store::Access access = IsPlain(reported) && !blobs.named() ? store::Access::kWriteRows : store::Access::kWrite;
  absl::Status status =
      Insist([&] { return Take([&] { return queue_.dispatcher().Exchange(finish, access, wanted_); }); });
  if (status.ok() && succeeded) queue_.metrics().JobEnded(assignment.kind, v1::Job::SUCCEEDED);
  queue_.board().Announce(assignment.claim.job);
  return status;
}

absl::Status Runner::WorkerLost(const store::Assignment& assignment) {
  const WorkerEnd end = Bury();
  const auto fail = [&](absl::StatusCode code, std::string_view reason, const std::string& message) {
    spdlog::warn("job {} failed: {}", assignment.claim.job, message);
    return Fail(assignment.claim, wire::ToWire(wire::Failure(code, reason, message)));
  };
  using enum WorkerEnd::Cause;
  if (end.cause == kTimeLimit) {
    return fail(absl::StatusCode::kDeadlineExceeded, "TIME_LIMIT",
                fmt::format("the job needed more than the server's --time-limit of {} seconds", options_.time_limit));
  }
  if (end.cause == kMemoryLimit) {
    return fail(absl::StatusCode::kResourceExhausted, "MEMORY_LIMIT",
                fmt::format("the job needed more than the server's --memory-limit of {} MiB", options_.memory_limit));
  }
  const bool crashed = end.cause != kKilled;
  if (!crashed || assignment.crashes + 1 < kMostCrashes) return Release(assignment.claim, crashed);
  const std::string message =
      fmt::format("the job brought down its worker {} times; the last time, {}", kMostCrashes, end.description);
  return end.cause == kOutOfMemory ? fail(absl::StatusCode::kResourceExhausted, "OUT_OF_MEMORY", message)
                                   : fail(absl::StatusCode::kInternal, "WORKER_CRASHED", message);
}

absl::Status Runner::Release(const store::Claim& claim, bool crashed) {
  const auto release = [&](Connection& sql) {
    store::ReleasePart(sql, claim, crashed);
    return absl::OkStatus();
  };
  absl::Status status = Insist([&] { return queue_.dispatcher().Offer(release); });
  queue_.board().Announce(claim.job);
  return status;
}

absl::Status Runner::Fail(const store::Claim& claim, const v1::Error& error) {
  return Insist([&] { return queue_.Fail(claim, error); });
}

absl::Status Runner::Take(absl::FunctionRef<absl::StatusOr<std::optional<store::Assignment>>()> claim) {
  const int64_t version = queue_.dispatcher().version();
  absl::StatusOr<std::optional<store::Assignment>> next = claim();
  if (!next.ok()) return next.status();
  next_ = *std::move(next);
  if (!next_) empty_at_ = version;
  return absl::OkStatus();
}

absl::Status Runner::Insist(absl::FunctionRef<absl::Status()> write) {
  absl::Status status = write();
  for (; store::IsAway(status) && !queue_.board().closed(); status = write()) absl::SleepFor(kBetweenTries);
  return status;
}

WorkerEnd Runner::Bury() {
  WorkerEnd end = worker_->Reap();
  worker_.reset();
  queue_.metrics().workers.Decrement();
  queue_.metrics().workers_ended.Add({{"cause", kCauseLabels.at(static_cast<size_t>(end.cause))}}).Increment();
  spdlog::log(end.cause == WorkerEnd::Cause::kKilled ? spdlog::level::info : spdlog::level::warn, "a worker ended: {}",
              end.description);
  return end;
}

}  // namespace understudy::jobs

#include "live/backlog.h"

#include <spdlog/spdlog.h>

#include <utility>

#include "store/connection.h"
#include "wire/error.h"

namespace understudy::live {
namespace {

constexpr const char* kWaitingReason = "EPISODE_WAITING";
constexpr absl::Duration kBetweenRepeats = absl::Milliseconds(200);

}  // namespace

bool IsWaiting(const absl::Status& status) {
  return absl::IsUnavailable(status) && wire::ToWire(status).details(0).info().reason() == kWaitingReason;
}

Backlog::~Backlog() {
  stop_.Notify();
  thread_.join();
  if (Flush().ok()) return;
  const absl::MutexLock lock(&mutex_);
  spdlog::error("the database is still away, so the episodes that waited for it are lost: {}", kept_.size());
}

absl::Status Backlog::Run(size_t bytes, Write write) {
  absl::Status status = Flush();
  if (status.ok()) status = write();
  if (!store::IsAway(status)) return status;
  const absl::MutexLock lock(&mutex_);
  if (bytes_ + bytes > most_bytes_) return status;
  bytes_ += bytes;
  kept_.push_back({bytes, std::move(write)});
  return wire::Failure(
      absl::StatusCode::kUnavailable, kWaitingReason,
      "the server's database is not available; the episode is kept, and will be stored when it is back");
}

absl::Status Backlog::Flush() {
  const absl::MutexLock flushing(&flushing_);
  while (true) {
    absl::ReleasableMutexLock looking(&mutex_);
    if (kept_.empty()) return absl::OkStatus();
    const Kept& first = kept_.front();
    looking.Release();

    absl::Status status = first.write();
    if (store::IsAway(status)) return status;
    if (!status.ok()) spdlog::error("an episode that waited was refused: {}", std::string(status.message()));
    const absl::MutexLock lock(&mutex_);
    bytes_ -= first.bytes;
    kept_.pop_front();
  }
}

void Backlog::Drain(absl::Time deadline) {
  const absl::MutexLock lock(&mutex_);
  if (!kept_.empty()) spdlog::info("waiting for the database, to store {} episodes", kept_.size());
  const auto none = [this]() ABSL_SHARED_LOCKS_REQUIRED(mutex_) { return kept_.empty(); };
  mutex_.AwaitWithDeadline(absl::Condition(&none), deadline);
}

void Backlog::Repeat() {
  while (!stop_.WaitForNotificationWithTimeout(kBetweenRepeats)) Flush().IgnoreError();
}

}  // namespace understudy::live

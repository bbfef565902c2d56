#include "jobs/dispatcher.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <utility>

namespace understudy::jobs {
namespace {

std::string ProcessName() {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  return fmt::format("{}:{}", host.data(), getpid());
}

}  // namespace

Dispatcher::Dispatcher(store::Database& database, Outbox& outbox, absl::Duration lease)
    : database_(database), outbox_(outbox), holder_(ProcessName()), lease_(lease) {}

absl::Status Dispatcher::Offer(Transaction change) {
  IdleWorker* worker = nullptr;
  {
    const absl::MutexLock lock(&mutex_);
    if (!idle_.empty()) {
      worker = idle_.back();
      worker->reserved = true;
      idle_.pop_back();
    }
  }
  std::optional<store::Assignment> assignment;
  bool more = false;
  absl::Status status = database_.Write([&](store::Connection& sql) {
    if (absl::Status changed = change(sql); !changed.ok()) return changed;
    if (worker != nullptr) assignment = store::ClaimPart(sql, holder_, LeaseEnd(sql));
    more = store::AnyPartWaits(sql);
    return absl::OkStatus();
  });
  const absl::MutexLock lock(&mutex_);
  if (worker != nullptr) {
    if (status.ok()) worker->assignment = std::move(assignment);
    worker->answered = true;
  }
  if (more) {
    ++version_;
    backlog_ = true;
    outbox_.Put({News::kWork});
  }
  return status;
}

absl::Status Dispatcher::OfferUrgent(Transaction change) {
  absl::Status status = Offer(change);
  outbox_.Put({News::kUrgent});
  const absl::MutexLock lock(&mutex_);
  urgent_ = true;
  return status;
}

void Dispatcher::AwaitBacklog(store::Wanted wanted) {
  bool& flag = wanted == store::Wanted::kUrgent ? urgent_ : backlog_;
  const absl::MutexLock lock(&mutex_, absl::Condition(&flag));
  flag = false;
}

absl::StatusOr<std::optional<store::Assignment>> Dispatcher::Claim(store::Wanted wanted) {
  return database_.WriteRows([&](store::Connection& sql) -> absl::StatusOr<std::optional<store::Assignment>> {
    return store::ClaimPart(sql, holder_, LeaseEnd(sql), wanted);
  });
}

absl::StatusOr<std::optional<store::Assignment>> Dispatcher::Exchange(Transaction change, store::Access access,
                                                                      store::Wanted wanted) {
  if (access == store::Access::kWriteRows && database_.location().shared()) {
    if (absl::Status changed = database_.WriteRows(change); !changed.ok()) return changed;
    return Claim(wanted).value_or(std::nullopt);
  }
  return database_.Write([&](store::Connection& sql) -> absl::StatusOr<std::optional<store::Assignment>> {
    if (absl::Status changed = change(sql); !changed.ok()) return changed;
    return store::ClaimPart(sql, holder_, LeaseEnd(sql), wanted);
  });
}

std::optional<store::Assignment> Dispatcher::Idle(int64_t version, absl::Duration timeout) {
  IdleWorker worker;
  const absl::MutexLock lock(&mutex_);
  idle_.push_back(&worker);
  const auto woken = [&]() ABSL_SHARED_LOCKS_REQUIRED(mutex_) {
    return worker.reserved ? worker.answered : version_ != version;
  };
  mutex_.AwaitWithTimeout(absl::Condition(&woken), timeout);
  if (worker.reserved) mutex_.Await(absl::Condition(&worker.answered));
  std::erase(idle_, &worker);
  return std::move(worker.assignment);
}

int64_t Dispatcher::version() const {
  const absl::MutexLock lock(&mutex_);
  return version_;
}

void Dispatcher::Wake(bool urgent) {
  const absl::MutexLock lock(&mutex_);
  ++version_;
  backlog_ = true;
  urgent_ = urgent_ || urgent;
}

}  // namespace understudy::jobs

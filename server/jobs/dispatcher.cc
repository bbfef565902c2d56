#include "jobs/dispatcher.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <utility>

#include "store/values.h"

namespace understudy::jobs {
namespace {

std::string ProcessName() {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  return fmt::format("{}:{}", host.data(), getpid());
}

}  // namespace

int64_t LeaseEnd() { return store::Now() + absl::ToInt64Microseconds(kLease); }

Dispatcher::Dispatcher(store::Database& database) : database_(database), holder_(ProcessName()) {}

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
    if (worker != nullptr) assignment = store::ClaimPart(sql, holder_, LeaseEnd());
    more = store::AnyPartWaits(sql);
    return absl::OkStatus();
  });
  const absl::MutexLock lock(&mutex_);
  if (worker != nullptr) {
    if (status.ok()) worker->assignment = std::move(assignment);
    worker->answered = true;
  }
  if (more) ++version_;
  return status;
}

absl::Status Dispatcher::OfferUrgent(Transaction change) {
  absl::Status status = Offer(change);
  const absl::MutexLock lock(&mutex_);
  urgent_ = true;
  return status;
}

void Dispatcher::AwaitUrgent() {
  const absl::MutexLock lock(&mutex_, absl::Condition(&urgent_));
  urgent_ = false;
}

absl::StatusOr<std::optional<store::Assignment>> Dispatcher::Exchange(Transaction change, bool urgent_only) {
  return database_.Write([&](store::Connection& sql) -> absl::StatusOr<std::optional<store::Assignment>> {
    if (absl::Status changed = change(sql); !changed.ok()) return changed;
    return store::ClaimPart(sql, holder_, LeaseEnd(), urgent_only);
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

void Dispatcher::Wake() {
  const absl::MutexLock lock(&mutex_);
  ++version_;
  urgent_ = true;
}

}  // namespace understudy::jobs

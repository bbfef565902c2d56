#include "jobs/supervisor.h"

#include <spdlog/spdlog.h>

#include <limits>

#include "jobs/runner.h"
#include "store/processes.h"

namespace understudy::jobs {
namespace {

using store::Connection;

constexpr int kRenewalsInLease = 6;

// Peers says once when the database is away.
void Log(const absl::Status& status) {
  if (!status.ok() && !store::IsAway(status)) spdlog::error("{}", std::string(status.message()));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Supervisor>> Supervisor::Start(Queue& queue, int workers, const WorkerOptions& options) {
  auto self = std::make_unique<Supervisor>(queue, workers);
  const bool shared = queue.database().location().shared();
  absl::Status status = self->Renew().status();
  if (status.ok()) status = self->Reclaim(!shared);
  if (!status.ok()) return status;
  if (shared) self->peers_.emplace(queue);
  const absl::Notification& stop = self->stop_;
  const auto add_spare = [&](store::Wanted wanted) {
    self->threads_.emplace_back([&queue, options, &stop, wanted] { Runner(queue, options).RunSpare(stop, wanted); });
  };
  for (int i = 0; i < workers; ++i) {
    self->threads_.emplace_back([&queue, options, &stop] { Runner(queue, options).Run(stop); });
  }
  add_spare(store::Wanted::kUrgent);
  if (workers > 0) add_spare(store::Wanted::kShutOut);
  self->threads_.emplace_back(&Supervisor::TendLeases, self.get());
  self->threads_.emplace_back(&Supervisor::KeepHouse, self.get());
  return self;
}

Supervisor::~Supervisor() {
  stop_.Notify();
  queue_.board().Close();
  queue_.dispatcher().Wake();
  threads_.clear();
  if (!peers_) return;
  Log(queue_.database().Write([&](Connection& sql) {
    store::ForgetProcess(sql, queue_.dispatcher().holder());
    return absl::OkStatus();
  }));
}

absl::StatusOr<bool> Supervisor::Renew() {
  const Dispatcher& dispatcher = queue_.dispatcher();
  const std::vector<store::Claim> running = queue_.board().Claims();
  std::vector<store::Claim> lost;
  absl::StatusOr<bool> lapsed = queue_.database().WriteRows([&](Connection& sql) -> absl::StatusOr<bool> {
    if (sql.shared()) store::RecordProcess(sql, dispatcher.holder(), workers_, dispatcher.LeaseEnd(sql));
    for (const store::Claim& claim : running) {
      if (!store::RenewLease(sql, claim, dispatcher.LeaseEnd(sql))) lost.push_back(claim);
    }
    return !store::LapsedClaims(sql, sql.Clock()).empty();
  });
  for (const store::Claim& claim : lost) queue_.board().Stop(claim);
  // Other processes forget progress that is not repeated.
  for (const store::Claim& claim : running) queue_.outbox().Put({News::kChanged, claim.job});
  return lapsed;
}

absl::Status Supervisor::Reclaim(bool all) {
  size_t released = 0;
  absl::Status status = queue_.dispatcher().Offer([&](Connection& sql) {
    const std::vector<store::Claim> lapsed =
        store::LapsedClaims(sql, all ? std::numeric_limits<int64_t>::max() : sql.Clock());
    for (const store::Claim& claim : lapsed) store::ReleasePart(sql, claim, false);
    released = lapsed.size();
    return absl::OkStatus();
  });
  if (status.ok() && released > 0) spdlog::info("unfinished parts of jobs will run again: {}", released);
  return status;
}

void Supervisor::TendLeases() {
  // While the database was away nobody could renew, so the others get a round in which to do so.
  for (bool in_touch = false; Rest();) {
    const absl::StatusOr<bool> lapsed = Renew();
    Log(lapsed.value_or(false) && in_touch ? Reclaim(false) : lapsed.status());
    in_touch = lapsed.ok();
    queue_.dispatcher().Wake();
  }
}

void Supervisor::KeepHouse() {
  while (Rest()) {
    Log(queue_.EraseDiscarded());
    if (!peers_) continue;
    Log(queue_.database().Write([](Connection& sql) {
      store::ForgetLapsedProcesses(sql);
      return absl::OkStatus();
    }));
  }
}

bool Supervisor::Rest() {
  return !stop_.WaitForNotificationWithTimeout(queue_.dispatcher().lease() / kRenewalsInLease);
}

}  // namespace understudy::jobs

#include "jobs/supervisor.h"

#include <spdlog/spdlog.h>

#include <limits>

#include "jobs/runner.h"
#include "store/values.h"

namespace understudy::jobs {

absl::StatusOr<std::unique_ptr<Supervisor>> Supervisor::Start(Queue& queue, int workers, const WorkerOptions& options) {
  auto supervisor = std::make_unique<Supervisor>(queue);
  if (absl::Status status = supervisor->TendLeases(std::numeric_limits<int64_t>::max()); !status.ok()) return status;
  for (int i = 0; i < workers; ++i) {
    supervisor->threads_.emplace_back(
        [&queue, options, &stop = supervisor->stop_] { Runner(queue, options).Run(stop); });
  }
  supervisor->threads_.emplace_back(
      [&queue, options, &stop = supervisor->stop_] { Runner(queue, options).RunSpare(stop); });
  supervisor->threads_.emplace_back(&Supervisor::KeepHouse, supervisor.get());
  return supervisor;
}

Supervisor::~Supervisor() {
  stop_.Notify();
  queue_.board().Close();
  queue_.dispatcher().Wake();
}

absl::Status Supervisor::TendLeases(int64_t time) {
  const std::vector<store::Claim> running = queue_.board().Claims();
  size_t released = 0;
  absl::Status status = queue_.database().Write([&](store::Connection& sql) {
    for (const store::Claim& claim : running) store::RenewLease(sql, claim, LeaseEnd());
    const std::vector<store::Claim> lapsed = store::LapsedClaims(sql, time);
    for (const store::Claim& claim : lapsed) store::ReleasePart(sql, claim, false);
    released = lapsed.size();
    return absl::OkStatus();
  });
  if (status.ok() && released > 0) {
    spdlog::info("unfinished parts of jobs will run again: {}", released);
    queue_.dispatcher().Wake();
  }
  return status;
}

void Supervisor::KeepHouse() {
  while (!stop_.WaitForNotificationWithTimeout(kLease / 6)) {
    absl::Status status = queue_.EraseDiscarded();
    status.Update(TendLeases(store::Now()));
    if (!status.ok()) spdlog::error("{}", std::string(status.message()));
  }
}

}  // namespace understudy::jobs

#include "live/open_trials.h"

#include <spdlog/spdlog.h>

#include "wire/error.h"

namespace understudy::live {

absl::StatusOr<std::shared_ptr<const OpenTrial>> OpenTrials::Enter(const std::string& participant) {
  const absl::MutexLock lock(&mutex_);
  if (draining_) return wire::Failure(absl::StatusCode::kUnavailable, "SHUTTING_DOWN", "the server is stopping");
  for (OpenTrial& other : trials_) {
    if (!participant.empty() && other.participant == participant) other.replaced = true;
  }
  const auto trial = trials_.emplace(trials_.end());
  trial->participant = participant;
  return std::shared_ptr<const OpenTrial>(&*trial, [this, trial](const OpenTrial*) {
    const absl::MutexLock closing(&mutex_);
    trials_.erase(trial);
  });
}

void OpenTrials::Drain(absl::Time deadline) {
  const absl::MutexLock lock(&mutex_);
  draining_ = true;
  if (!trials_.empty()) spdlog::info("waiting for {} trials to end", trials_.size());
  const auto none = [this]() ABSL_SHARED_LOCKS_REQUIRED(mutex_) { return trials_.empty(); };
  mutex_.AwaitWithDeadline(absl::Condition(&none), deadline);
}

}  // namespace understudy::live

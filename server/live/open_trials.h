// The participants' trials that are under way, so that a stopping server can wait for them.
#pragma once

#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>

#include <atomic>
#include <list>
#include <memory>
#include <string>

namespace understudy::live {

struct OpenTrial {
  std::string participant;
  std::atomic<bool> replaced = false;  // By the same participant's later one.
};

// Any thread may use it. It must outlive its trials.
class OpenTrials {
 public:
  // The trial is open for as long as the result lives. A robot gives no participant, and so replaces nobody's trial.
  absl::StatusOr<std::shared_ptr<const OpenTrial>> Enter(const std::string& participant = "");

  // Refuses further trials, and returns when those under way have ended, or at the deadline.
  void Drain(absl::Time deadline);
  bool draining() const { return draining_; }

 private:
  absl::Mutex mutex_;
  std::list<OpenTrial> trials_ ABSL_GUARDED_BY(mutex_);
  std::atomic<bool> draining_ = false;
};

}  // namespace understudy::live

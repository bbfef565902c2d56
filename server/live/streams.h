// Opens robots' streams, doing all the reading and compiling that their ticks must not wait for.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "jobs/queue.h"
#include "live/driver.h"
#include "live/leases.h"
#include "live/metrics.h"
#include "live/open_trials.h"
#include "live/robot_trial.h"
#include "live/stages.h"

namespace understudy::live {

// Any thread may use it. It must outlive its drivers.
class Streams {
 public:
  Streams(jobs::Queue& queue, std::filesystem::path kernel_cache, prometheus::Registry& registry)
      : queue_(queue), kernel_cache_(std::move(kernel_cache)), metrics_(registry), stages_(kernel_cache_) {}

  // Waits for the scene's registration if there has been none, for as long as `keep_waiting` holds.
  absl::StatusOr<std::unique_ptr<Driver>> Open(const v1::OpenStream& request, const std::string& owner,
                                               const std::function<bool()>& keep_waiting);

  // Refuses further trials, and returns when those under way have ended and been stored, or at the deadline.
  void Drain(absl::Time deadline) { trials_.Drain(deadline); }

  Leases& leases() { return leases_; }
  Stages& stages() { return stages_; }
  Metrics& metrics() { return metrics_; }
  const Roster& roster() const { return roster_; }

 private:
  absl::StatusOr<std::unique_ptr<Driver>> Open(const v1::OpenStream& request, const std::string& owner,
                                               const std::function<bool()>& keep_waiting, const RobotTrial* trial);
  absl::Status AddArbiters(const v1::OpenStream& request, const model::Scene& scene, double time_scale,
                           Driver::Parts& parts);

  jobs::Queue& queue_;
  const std::filesystem::path kernel_cache_;
  Metrics metrics_;
  Leases leases_;
  Roster roster_;
  OpenTrials trials_;
  Stages stages_;
};

}  // namespace understudy::live

// Opens robots' streams, doing all the reading and compiling that their ticks must not wait for.
#pragma once

#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "jobs/queue.h"
#include "live/driver.h"
#include "live/leases.h"
#include "live/metrics.h"

namespace understudy::live {

// Any thread may use it. It must outlive its drivers.
class Streams {
 public:
  Streams(jobs::Queue& queue, std::filesystem::path kernel_cache, prometheus::Registry& registry)
      : queue_(queue), kernel_cache_(std::move(kernel_cache)), metrics_(registry) {}

  // Waits for the scene's registration if there has been none, for as long as `keep_waiting` holds.
  absl::StatusOr<std::unique_ptr<Driver>> Open(const v1::OpenStream& request, const std::string& owner,
                                               const std::function<bool()>& keep_waiting);

  Leases& leases() { return leases_; }
  Metrics& metrics() { return metrics_; }
  const Roster& roster() const { return roster_; }

 private:
  struct Stage;  // What the streams of one scene share.

  std::shared_ptr<Stage> StageOf(const v1::SceneChoice& pinned);
  absl::Status AddArbiters(const v1::OpenStream& request, const v1::SceneChoice& pinned, const model::Scene& scene,
                           double time_scale, Driver::Parts& parts);

  jobs::Queue& queue_;
  const std::filesystem::path kernel_cache_;
  Metrics metrics_;
  Leases leases_;
  Roster roster_;
  absl::Mutex mutex_;
  std::map<std::pair<std::string, std::string>, std::shared_ptr<Stage>> stages_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace understudy::live

// Opens robots' streams, doing all the reading and compiling that their ticks must not wait for.
#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <memory>
#include <string>

#include "live/driver.h"
#include "live/leases.h"
#include "live/metrics.h"
#include "live/robot_trial.h"
#include "live/venue.h"

namespace understudy::live {

// Any thread may use it. It must outlive its drivers.
class Streams {
 public:
  Streams(Venue& venue, prometheus::Registry& registry) : venue_(venue), metrics_(registry) {}

  // Waits for the scene's registration if there has been none, for as long as `keep_waiting` holds.
  absl::StatusOr<std::unique_ptr<Driver>> Open(const v1::OpenStream& request, const std::string& owner,
                                               const std::function<bool()>& keep_waiting);

  Leases& leases() { return leases_; }
  Metrics& metrics() { return metrics_; }
  const Roster& roster() const { return roster_; }

 private:
  absl::StatusOr<std::unique_ptr<Driver>> Open(const v1::OpenStream& request, const std::string& owner,
                                               const std::function<bool()>& keep_waiting, const RobotTrial* trial);
  absl::Status AddArbiters(const v1::OpenStream& request, const model::Scene& scene, double time_scale,
                           store::Reader& reader, Driver::Parts& parts);

  Venue& venue_;
  Metrics metrics_;
  Leases leases_;
  Roster roster_;
};

}  // namespace understudy::live

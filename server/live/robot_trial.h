// A robot's stream as a participant's trial. The robot says how it ended; the measures come from its recording.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "live/archive.h"
#include "live/open_trials.h"
#include "recording/import.h"
#include "understudy/v1/control.pb.h"

namespace understudy::live {

struct RobotTrial {
  int64_t id = 0;
  v1::OpenStream request;  // With the trial's scene and method.
  v1::StreamOpened::Trial shown;
  std::shared_ptr<const OpenTrial> open;
};

// Begins the next trial of the request's participant, if their protocol lists this robot.
absl::StatusOr<RobotTrial> BeginRobotTrial(Archive& archive, const v1::OpenStream& request, const std::string& robot);

// `recorded` is empty if there was no tick. Fails with TRIAL_VOID if the outcome would have counted but for the link.
absl::Status EndRobotTrial(Archive& archive, int64_t id, const std::string& outcome,
                           std::optional<recording::Imported> recorded);

}  // namespace understudy::live

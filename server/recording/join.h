// Makes one recording of several files and clocks.
#pragma once

#include <absl/status/statusor.h>

#include <vector>

#include "base/progress.h"
#include "recording/recording.h"
#include "recording/summary.h"

namespace understudy::recording {

// Parts with the same columns, or with some of another's, become further trials of that one. The recordings that
// result have no column in common.
absl::StatusOr<std::vector<Recording>> AppendAlike(std::vector<Recording> parts);

// Puts recordings side by side, trial by trial, on the fastest clock and for the time that all of them cover.
absl::StatusOr<Recording> JoinByTime(std::vector<Recording> parts, const Observer& observer, Summary& summary);

}  // namespace understudy::recording

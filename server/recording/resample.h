// Makes new trials by sampling old ones.
#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <vector>

#include "base/progress.h"
#include "recording/recording.h"

namespace understudy::recording {

// One new trial.
struct Sampling {
  Trial source;
  std::vector<double> times;  // Increasing, never empty, and on the new trial's clock.
  double origin = 0;          // What the source's clock shows when the new one shows zero.
};

// Numbers are interpolated by straight lines and words are held. Columns are replaced one at a time, to spare memory.
absl::Status Resample(std::span<const Sampling> samplings, const Observer& observer, Recording& recording);

// start, start + 1/rate... as far as `start + duration`.
absl::StatusOr<std::vector<double>> EvenTimes(double start, double duration, double rate);

}  // namespace understudy::recording

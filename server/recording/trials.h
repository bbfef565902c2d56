// Choosing, cutting, aligning, resampling and averaging trials.
#pragma once

#include <absl/status/status.h>

#include <map>
#include <optional>
#include <span>
#include <string>

#include "base/progress.h"
#include "recording/events.h"
#include "recording/options.h"
#include "recording/recording.h"
#include "recording/summary.h"

namespace understudy::recording {

struct Framing {
  std::vector<int> trials;  // Those to keep; all when empty.
  std::optional<Event> event;
  bool every_event = false;  // Each occurrence gives a trial, rather than the first in each trial.
  // Around the event, or without one on each trial's own clock. By default, as much as every trial has.
  std::optional<Window> window;
  double rate = 0;  // Hz; zero keeps the recording's.
};

// Does it all with one interpolation. With an event or a window, the new trials start at time zero.
absl::Status Frame(const Framing& framing, const Observer& observer, Recording& recording, Summary& summary);

// Replaces the trials that start alike by their mean. `tolerances` says for each column how far a trial's first value
// may lie from its group's mean; zero stands for 5% of the column's range. Words are the first trial's.
absl::Status AverageByStart(const std::map<std::string, double>& tolerances, Recording& recording, Summary& summary);

}  // namespace understudy::recording

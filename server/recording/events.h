// Moments in a trial, such as an impact, named by what a column does then.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <vector>

#include "recording/recording.h"

namespace understudy::recording {

struct Event {
  enum class Kind : uint8_t {
    kTrigger,  // "switch": the first sample of each run in the upper half of the column's range.
    kRise,     // "q > 34 deg": each crossing, between samples.
    kFall,     // "q < 0"
    kPeak,     // "max(qd)"
    kTrough,   // "min(qd)"
  };

  std::string text;
  Kind kind = Kind::kTrigger;
  std::string column;
  double level = 0;
  std::string unit;  // Of the level; the column's own when empty.
};

// `option` names the text's origin in an error.
absl::StatusOr<Event> ParseEvent(const std::string& option, const std::string& text);

// For each trial, the times at which the event happens. The recording has its column.
absl::StatusOr<std::vector<std::vector<double>>> FindEvents(const Recording& recording, const Event& event);

}  // namespace understudy::recording

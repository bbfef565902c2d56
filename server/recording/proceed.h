#pragma once

#include <absl/status/status.h>

#include "base/progress.h"

namespace understudy::recording {

// Tells the observer, and turns its refusal into a CANCELLED status.
inline absl::Status Proceed(const Observer& observer, const Progress& progress) {
  return !observer || observer(progress) ? absl::OkStatus() : absl::CancelledError("the import was cancelled");
}

}  // namespace understudy::recording

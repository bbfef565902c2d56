#pragma once

#include "base/progress.h"

namespace understudy {

// Reports work that makes up the fractions `from` to `to` of the whole. `observer` must outlive the result.
inline Observer Within(const Observer& observer, double from, double to) {
  return [&observer, from, to](const Progress& progress) {
    const double fraction = progress.total > 0 ? progress.done / progress.total : 0;
    return !observer || observer({.done = from + ((to - from) * fraction), .total = 1, .stage = progress.stage});
  };
}

}  // namespace understudy

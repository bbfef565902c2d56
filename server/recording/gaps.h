// Missing values and missing rows.
#pragma once

#include <absl/status/status.h>

#include <set>
#include <string>

#include "base/progress.h"
#include "recording/options.h"
#include "recording/summary.h"
#include "recording/table.h"

namespace understudy::recording {

struct GapRules {
  std::set<std::string> sparse;  // May be empty in any row, as words and an episode's own columns may.
  std::set<std::string> states;  // Needed in a trial's last row too.
};

// Refuses the first gap, unless the options say to bridge it or to split its trial there. A column that is empty
// throughout a trial is absent from it, which is no gap. Afterwards the rows may no longer be those of `places`.
//
// A step is a gap when it is 1.75 times the usual one on an even clock, or on an uneven one, such as an adaptive
// integrator's, ten times as long as nine in ten are.
absl::Status HandleGaps(const ImportOptions& options, const GapRules& rules, const Observer& observer, Series& series,
                        Summary& summary);

}  // namespace understudy::recording

// Gives a table's rows their times and trials.
#pragma once

#include <absl/status/statusor.h>

#include <vector>

#include "recording/options.h"
#include "recording/summary.h"
#include "recording/table.h"

namespace understudy::recording {

// Sets the roles of the columns that hold times, frame numbers and trials, by the options or else by their names.
absl::Status MarkClocks(const ImportOptions& options, Table& table);

// One series for each different clock. Each of several time columns serves the columns to its right.
// When `strict`, a clock of whole numbers with no unit is refused rather than taken as seconds.
absl::StatusOr<std::vector<Series>> SplitByClock(Table table, const ImportOptions& options, bool strict,
                                                 Summary& summary);

}  // namespace understudy::recording

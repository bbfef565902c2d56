// Delimited text: CSV and TSV as spreadsheets, pandas, NumPy and MATLAB save them, and OpenSim, Vicon and Delsys files.
#pragma once

#include <absl/status/statusor.h>

#include <vector>

#include "recording/options.h"
#include "recording/summary.h"
#include "recording/table.h"

namespace understudy::recording {

// One table, or one for each section of a Vicon export.
absl::StatusOr<std::vector<Table>> ReadText(InputFile file, const ImportOptions& options, Summary& summary);

}  // namespace understudy::recording

// Reads a file with the reader for its format.
#pragma once

#include <absl/status/statusor.h>

#include <vector>

#include "recording/options.h"
#include "recording/summary.h"
#include "recording/table.h"

namespace understudy::recording {

// The format is known by the file's first bytes, or by the name *.mat. A column with an infinite value has a problem.
absl::StatusOr<std::vector<Table>> ReadTables(InputFile file, const ImportOptions& options, Summary& summary);

}  // namespace understudy::recording

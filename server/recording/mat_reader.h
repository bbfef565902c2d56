// MATLAB's MAT files, versions 4 to 7.3. matio trusts what it reads, so call this only in a worker process.
#pragma once

#include <absl/status/statusor.h>

#include <vector>

#include "recording/summary.h"
#include "recording/table.h"

namespace understudy::recording {

// A vector is a column, and a matrix Y gives Y_1, Y_2... along its shorter side. The elements of cell and struct
// arrays are trials. Variables of one length form a table with the time variable of that length, if there is one.
absl::StatusOr<std::vector<Table>> ReadMat(InputFile file, Summary& summary);

}  // namespace understudy::recording

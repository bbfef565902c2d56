// The real matrices in a MAT file, out of the cells and structs that hold them.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "recording/summary.h"
#include "recording/table.h"

namespace understudy::recording {

struct MatMatrix {
  size_t rows = 0;
  size_t columns = 0;
  std::vector<double> values;  // Column after column.
};

struct MatVariable {
  std::string name;                 // With the structs around it: "data.emg".
  std::vector<MatMatrix> segments;  // One for each element of the cell and struct arrays around it.
};

// Variables of other kinds are listed in the summary as ignored.
absl::StatusOr<std::vector<MatVariable>> ReadMatVariables(InputFile file, Summary& summary);

}  // namespace understudy::recording

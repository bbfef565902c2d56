// NumPy's .npy files that hold a structured array of doubles, which is how the Python client sends arrays.
#pragma once

#include <absl/status/statusor.h>

#include <string_view>
#include <vector>

#include "recording/table.h"

namespace understudy::recording {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

// Each field is a column.
absl::StatusOr<std::vector<Table>> ReadNpy(const InputFile& file);

}  // namespace understudy::recording

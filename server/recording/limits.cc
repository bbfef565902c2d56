#include "recording/limits.h"

#include <fmt/format.h>

#include "base/error.h"

namespace understudy::recording {

absl::Status CheckSize(double rows, size_t columns) {
  if (rows * static_cast<double>(columns + 1) <= kMostValues) return absl::OkStatus();
  return BadInput({},
                  fmt::format("the recording would have {:.0f} rows, past the limit of {} values", rows, kMostValues));
}

}  // namespace understudy::recording

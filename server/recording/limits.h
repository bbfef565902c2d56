// The sizes beyond which a recording is refused.
#pragma once

#include <absl/status/status.h>

#include <cstddef>

namespace understudy::recording {

inline constexpr size_t kMostValues = 500'000'000;  // Rows times columns; 4 GB in memory.
inline constexpr size_t kMostColumns = 4096;
inline constexpr size_t kMostTrials = 1'000'000;
inline constexpr size_t kMostWords = 1000;  // Different ones in a column.
inline constexpr size_t kLongestName = 250;
inline constexpr size_t kLongestRow = 1 << 20;  // Bytes.

// Refuses a recording of this size if it is past the limit.
absl::Status CheckSize(double rows, size_t columns);

}  // namespace understudy::recording

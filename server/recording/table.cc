#include "recording/table.h"

#include <fmt/format.h>

#include <algorithm>

namespace understudy::recording {

void RowPlaces::Add(size_t row, int line) {
  if (runs_.empty() || row - runs_.back().first != line - runs_.back().second) runs_.emplace_back(row, line);
}

Place RowPlaces::At(size_t row, const std::string& column) const {
  if (runs_.empty()) return {.file = file_, .key = fmt::format("{}, row {}", column, row + 1)};
  const auto& [first_row, first_line] = *--std::ranges::upper_bound(runs_, row, {}, &std::pair<size_t, int>::first);
  return {.file = file_, .line = first_line + static_cast<int>(row - first_row), .key = column};
}

}  // namespace understudy::recording

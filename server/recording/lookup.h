// Finds columns by the names that a user or a plant gives them.
#pragma once

#include <absl/status/statusor.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "recording/table.h"

namespace understudy::recording {

class ColumnLookup {
 public:
  // From strict to loose: the name itself; without its unit, or another of its names; each of those by Key.
  static constexpr int kLevels = 4;

  explicit ColumnLookup(const Table& table);

  // The indices of the columns that answer to `name` at one level.
  std::vector<size_t> At(int level, const std::string& name) const;
  // The column that answers at the strictest level, if any. Two at that level are an error.
  absl::StatusOr<std::optional<size_t>> Find(const std::string& name) const;
  absl::Status Ambiguity(const std::string& name, const std::vector<size_t>& found) const;

 private:
  std::string file_;
  std::vector<std::array<std::vector<std::string>, kLevels>> spellings_;  // For each column.
};

}  // namespace understudy::recording

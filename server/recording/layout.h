// Finds the table in the first lines of a text file: its separator, its headings and where its numbers begin.
#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <string>
#include <vector>

#include "base/error.h"

namespace understudy::recording {

struct Layout {
  char separator = ',';
  size_t first_data = 0;  // An index into the lines.
  size_t preamble = 0;    // How many lines come before the names.
  // Each has one entry a column, which may be empty. Groups are the row above the names, filled rightwards.
  std::vector<std::string> names;
  std::vector<std::string> units;
  std::vector<std::string> groups;
};

// `start` is the place of the first line.
absl::StatusOr<Layout> FindLayout(std::span<const std::string> lines, const Place& start);

// A line that starts with "#", "%", "//" or a code fence. A spreadsheet's "#N/A" is no comment.
bool IsComment(std::string_view line);

}  // namespace understudy::recording

#include "recording/lookup.h"

#include <fmt/format.h>

#include <algorithm>

#include "recording/names.h"

namespace understudy::recording {

ColumnLookup::ColumnLookup(const Table& table) : file_(table.places.file()) {
  for (const TableColumn& column : table.columns) {
    auto& levels = spellings_.emplace_back();
    levels[0] = {column.name};
    levels[1] = column.other_names;
    levels[1].push_back(SplitHeading(column.name).stem);
    for (const std::string& other : column.other_names) levels[1].push_back(SplitHeading(other).stem);
    levels[2] = {Key(column.name)};
    std::ranges::transform(levels[1], std::back_inserter(levels[3]), Key);
  }
}

std::vector<size_t> ColumnLookup::At(int level, const std::string& name) const {
  const std::string wanted = level < 2 ? name : Key(name);
  std::vector<size_t> found;
  for (size_t i = 0; i < spellings_.size(); ++i) {
    if (std::ranges::count(spellings_[i][level], wanted) > 0) found.push_back(i);
  }
  return found;
}

absl::StatusOr<std::optional<size_t>> ColumnLookup::Find(const std::string& name) const {
  for (int level = 0; level < kLevels; ++level) {
    const std::vector<size_t> found = At(level, name);
    if (found.size() > 1) return Ambiguity(name, found);
    if (found.size() == 1) return found.front();
  }
  return std::nullopt;
}

absl::Status ColumnLookup::Ambiguity(const std::string& name, const std::vector<size_t>& found) const {
  const std::string& first = spellings_[found[0]][0][0];
  return BadInput({.file = file_}, fmt::format("'{}' could be the column '{}' or '{}'; choose, as in --map '{}={}'",
                                               name, first, spellings_[found[1]][0][0], name, first));
}

}  // namespace understudy::recording

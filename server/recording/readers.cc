#include "recording/readers.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "recording/mat_reader.h"
#include "recording/npy_reader.h"
#include "recording/text_reader.h"

namespace understudy::recording {
namespace {

// Only binary files need this: in text, infinity is a word.
void MarkInfinities(Table& table) {
  for (TableColumn& column : table.columns) {
    const auto infinite = std::ranges::find_if(column.values, [](double value) { return std::isinf(value); });
    if (infinite == column.values.end()) continue;
    column.problem = BadInput(table.places.At(infinite - column.values.begin(), column.name), "the value is infinite");
  }
}

}  // namespace

absl::StatusOr<std::vector<Table>> ReadTables(InputFile file, const ImportOptions& options, Summary& summary) {
  absl::StatusOr<std::string> first = file.next();
  if (!first.ok()) return first.status();
  const bool is_mat = (first->starts_with("MATLAB ") && first->find("MAT-file") < 20) ||
                      absl::AsciiStrToLower(file.name).ends_with(".mat");
  const bool is_npy = first->starts_with(kNpyMagic);
  file.next = [held = std::optional(*std::move(first)),
               next = std::move(file.next)]() mutable -> absl::StatusOr<std::string> {
    return held ? *std::exchange(held, std::nullopt) : next();
  };
  if (!is_npy && !is_mat) return ReadText(std::move(file), options, summary);
  absl::StatusOr<std::vector<Table>> tables = is_npy ? ReadNpy(file) : ReadMat(std::move(file), summary);
  if (tables.ok()) std::ranges::for_each(*tables, MarkInfinities);
  return tables;
}

}  // namespace understudy::recording

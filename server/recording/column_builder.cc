#include "recording/column_builder.h"

#include <fmt/format.h>

#include "recording/limits.h"

namespace understudy::recording {

void ColumnBuilder::Tally::Add(size_t cell_row, std::string_view cell_text) {
  if (count++ > 0) return;
  row = cell_row;
  text = Tidy(cell_text);
}

ColumnBuilder::ColumnBuilder(TableColumn column, bool is_clock, size_t expected_rows)
    : column_(std::move(column)), is_clock_(is_clock), expected_rows_(expected_rows) {}

void ColumnBuilder::Add(size_t row, std::string_view text) {
  const Cell cell = ReadCell(text);
  if (cell.kind == Cell::Kind::kWord) return AddWord(row, text);
  if (cell.kind != Cell::Kind::kNumber) return;
  if (cell.mark != Cell::Mark::kNone) (cell.mark == Cell::Mark::kPoint ? points_ : commas_).Add(row, text);
  sure_comma_ |= cell.mark == Cell::Mark::kComma;
  ++numbers_;
  Put(row, cell.value);
}

void ColumnBuilder::Put(size_t row, double value) {
  std::vector<double>& values = column_.values;
  // Growing by doubling would leave as much freed memory behind again. Reserved pages cost nothing until they are used.
  if (values.empty()) values.reserve(expected_rows_);
  if (values.size() < row) values.resize(row, kMissing);
  values.push_back(value);
}

void ColumnBuilder::AddWord(size_t row, std::string_view text) {
  if (const std::optional<double> seconds = is_clock_ ? instants_.Seconds(text) : std::nullopt) {
    column_.unit = "s";
    ++numbers_;
    return Put(row, *seconds);
  }
  words_.Add(row, text);
  if (word_indices_.size() > kMostWords) return;
  const auto [entry, is_new] =
      word_indices_.try_emplace(std::string(text.substr(0, kLongestName)), column_.words.size());
  if (is_new) column_.words.push_back(Tidy(text));
  Put(row, entry->second);
}

TableColumn ColumnBuilder::Finish(const RowPlaces& places, bool decimal_comma) && {
  const auto refuse = [&](const Tally& tally, std::string_view cause) {
    column_.problem = BadInput(places.At(tally.row, column_.name), fmt::format("'{}' {}", tally.text, cause));
  };
  if (words_.count > 0 && is_clock_) {
    refuse(words_, "is not a time; write a number, 12:30:01.5 or 2024-03-31 12:30:01.5");
  } else if (words_.count > 0 && (numbers_ >= words_.count || ResemblesNumber(words_.text))) {
    refuse(words_, "is not a plain, finite number");
  } else if (words_.count > 0 && (numbers_ > 0 || word_indices_.size() > kMostWords)) {
    refuse(words_, "is free text, not a number or one of a few labels");
    column_.spare = true;
  } else if (decimal_comma && points_.count > 0) {
    refuse(points_, "has a point, but the file's decimal mark is a comma; save it without thousands separators");
  } else if (!decimal_comma && commas_.count > 0) {
    refuse(commas_,
           "has a comma, which may be a decimal mark or a thousands separator; save it with decimal points only");
  }
  return std::move(column_);
}

}  // namespace understudy::recording

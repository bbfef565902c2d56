#include "recording/npy_reader.h"

#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>
#include <unicode/unistr.h>

#include <cstring>

#include "recording/cells.h"
#include "recording/limits.h"
#include "recording/names.h"

namespace understudy::recording {
namespace {

// Cuts a file's pieces into the lengths that are asked for.
class Bytes {
 public:
  explicit Bytes(const InputFile& file) : file_(file) {}

  // Valid until the next call.
  absl::StatusOr<std::string_view> Take(size_t count) {
    while (held_.size() - used_ < count) {
      const absl::StatusOr<std::string> piece = file_.next();
      if (!piece.ok()) return piece.status();
      if (piece->empty()) return BadInput({.file = file_.name}, "the file seems to have been cut short");
      held_.erase(0, std::exchange(used_, 0)).append(*piece);
    }
    return std::string_view(held_).substr(std::exchange(used_, used_ + count), count);
  }

 private:
  const InputFile& file_;
  std::string held_;
  size_t used_ = 0;
};

// The Python literal that describes the array, in UTF-8.
absl::StatusOr<std::string> ReadNpyHeader(const std::string& name, Bytes& bytes) {
  absl::StatusOr<std::string_view> field = bytes.Take(kNpyMagic.size() + 2);
  if (!field.ok()) return field.status();
  const char version = (*field)[kNpyMagic.size()];
  if (field = bytes.Take(version == 1 ? 2 : 4); !field.ok()) return field.status();
  uint32_t length = 0;
  std::memcpy(&length, field->data(), field->size());
  if (length > kLongestRow) {
    return BadInput({.file = name}, fmt::format("its header is longer than the limit of {} bytes", kLongestRow));
  }
  if (field = bytes.Take(length); !field.ok()) return field.status();
  std::string header;
  return icu::UnicodeString(field->data(), static_cast<int>(length), version < 3 ? "latin1" : "utf-8")
      .toUTF8String(header);
}

// Takes the names and the number of rows from {'descr': [('t', '<f8'), ...], 'fortran_order': False, 'shape': (5,), }.
bool ParseNpyHeader(absl::string_view header, Table& table) {
  const auto until = [&](char end) {
    const absl::string_view part = header.substr(0, header.find(end));
    header.remove_prefix(part.size());
    return part;
  };
  if (!absl::ConsumePrefix(&header, "{'descr': [")) return false;
  do {
    if (!absl::ConsumePrefix(&header, "('")) return false;
    TableColumn& column = table.columns.emplace_back();
    column.name = Tidy(Trim(std::string(until('\''))));
    column.unit = SplitHeading(column.name).unit;
    if (column.name.empty() || !absl::ConsumePrefix(&header, "', '<f8')")) return false;
  } while (absl::ConsumePrefix(&header, ", "));
  return absl::ConsumePrefix(&header, "], 'fortran_order': False, 'shape': (") &&
         absl::SimpleAtoi(until(','), &table.rows) && absl::ConsumePrefix(&header, ",)");
}

}  // namespace

absl::StatusOr<std::vector<Table>> ReadNpy(const InputFile& file) {
  const auto refuse = [&](std::string_view cause) { return BadInput({.file = file.name}, cause); };
  Bytes bytes(file);
  const absl::StatusOr<std::string> header = ReadNpyHeader(file.name, bytes);
  if (!header.ok()) return header.status();
  std::vector<Table> tables;
  Table& table = tables.emplace_back(Table{.places = RowPlaces(file.name), .format = "NumPy"});
  if (!ParseNpyHeader(*header, table)) {
    return refuse("this is not a structured array with one dimension and named fields of float64; save it as CSV");
  }
  const size_t columns = table.columns.size();
  if (columns > kMostColumns || table.rows > kMostValues / columns) {
    return refuse(
        fmt::format("the file holds more than the limit of {} columns or {} values", kMostColumns, kMostValues));
  }
  if (table.rows == 0) return refuse("the array has no rows");
  if (table.rows * columns * sizeof(double) > file.size) return refuse("the file seems to have been cut short");

  for (TableColumn& column : table.columns) column.values.resize(table.rows);
  for (size_t row = 0; row < table.rows; ++row) {
    const absl::StatusOr<std::string_view> values = bytes.Take(columns * sizeof(double));
    if (!values.ok()) return values.status();
    for (size_t i = 0; i < columns; ++i) {
      std::memcpy(&table.columns[i].values[row], values->data() + i * sizeof(double), sizeof(double));
    }
  }
  return tables;
}

}  // namespace understudy::recording

// A file's columns as a reader found them, before clocks, names and units are settled.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "recording/recording.h"

namespace understudy::recording {

// A file that is read once, in pieces, so that it is never in memory whole.
struct InputFile {
  std::string name;                                   // Only ever shown.
  size_t size = 0;                                    // Bytes.
  std::function<absl::StatusOr<std::string>()> next;  // The next piece; empty at the end.
};

// Where each row of a table lies in its file.
class RowPlaces {
 public:
  explicit RowPlaces(std::string file = "") : file_(std::move(file)) {}

  const std::string& file() const { return file_; }
  // Rows are added in order. A file with no lines adds none, and its places then count rows.
  void Add(size_t row, int line);
  Place At(size_t row, const std::string& column) const;

 private:
  std::string file_;
  std::vector<std::pair<size_t, int>> runs_;  // The first row and line of each run of consecutive lines.
};

enum class Role : uint8_t { kSignal, kTime, kCounter, kTrial };

// Its values may stop before the table's last row; the rest are missing.
struct TableColumn : Column {
  std::vector<std::string> other_names;  // It also answers to these, such as "q" for "data.q".
  std::string in_file;                   // What to call it in the summary, if `name` is not the file's own.
  absl::Status problem;                  // Why it cannot be used. That is an error only if it is wanted.
  bool spare = false;                    // Left out unless something asks for it by name.
  Role role = Role::kSignal;
};

struct Table {
  RowPlaces places;
  std::string format;
  size_t rows = 0;
  std::vector<TableColumn> columns;
  std::vector<Trial> trials;  // Set when the file's own structure divides it.
  double rate = 0;            // Hz, when the file states it.
};

// Columns that share one clock, row for row with the table that they came from.
struct Series {
  Recording recording;
  RowPlaces places;
};

}  // namespace understudy::recording

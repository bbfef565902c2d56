// Collects the cells of one column of a text file, and decides at the end whether they were numbers or words.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>
#include <vector>

#include "recording/cells.h"
#include "recording/table.h"

namespace understudy::recording {

class ColumnBuilder {
 public:
  ColumnBuilder(TableColumn column, bool is_clock, size_t expected_rows);

  // Rows come in order, and may be left out.
  void Add(size_t row, std::string_view text);

  // How many cells were of one kind, and the first of them.
  struct Tally {
    size_t count = 0;
    size_t row = 0;
    std::string text;

    void Add(size_t cell_row, std::string_view cell_text);
  };
  const Tally& points() const { return points_; }
  const Tally& commas() const { return commas_; }  // Both sure and unsure ones.
  bool has_sure_comma() const { return sure_comma_; }

  // `decimal_comma` is the file's convention; a column that breaks it gets a problem.
  TableColumn Finish(const RowPlaces& places, bool decimal_comma) &&;

 private:
  void Put(size_t row, double value);
  void AddWord(size_t row, std::string_view text);

  TableColumn column_;
  bool is_clock_;
  size_t expected_rows_;
  InstantReader instants_;
  absl::flat_hash_map<std::string, int> word_indices_;
  size_t numbers_ = 0;
  Tally words_;
  Tally points_;
  Tally commas_;
  bool sure_comma_ = false;
};

}  // namespace understudy::recording

// CSV as RFC 4180 has it, but with LF line ends. Numbers have the fewest digits that read back exactly, and NaN is an
// empty cell.
#pragma once

#include <span>
#include <string>
#include <utility>

#include "report/table.h"
#include "report/trajectory.h"

namespace understudy::report {

// Text that a spreadsheet would run as a formula gets an apostrophe in front.
std::string RenderCsv(const Table& table);

// Writes a clean recording, trial by trial: `trial`, `t`, then states, controls and outputs.
class RecordingCsv {
 public:
  explicit RecordingCsv(const Layout& layout);

  void SetTimes(const Layout& layout);  // For the trials that follow, if theirs differ.
  void Add(const Trajectory& trajectory);
  int trials() const { return trials_; }

  // Or row by row, with any columns after `t`. A column that is given words holds indices into them.
  explicit RecordingCsv(const std::vector<std::string>& columns);
  void SetWords(size_t column, std::vector<std::string> words);
  void AddRow(int trial, double time, std::span<const double> values);

  // The text since the last call, which begins with the header.
  std::string Take() { return std::exchange(text_, ""); }
  size_t size() const { return text_.size(); }

 private:
  std::vector<std::string> times_;               // With the comma before each.
  std::vector<std::vector<std::string>> words_;  // For each column, as cells.
  std::string text_;
  int trials_ = 0;
};

}  // namespace understudy::report

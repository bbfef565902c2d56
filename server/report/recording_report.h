// What was read from a lab's files, and what it looks like.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "recording/summary.h"
#include "report/figure.h"
#include "report/table.h"

namespace understudy::report {

// Each column's source, unit, rate, range and treatment.
Table ColumnsTable(const recording::Summary& summary);

// Sentences on the files, the trials, and what was left out or assumed.
std::vector<std::string> DescribeRecording(const recording::Summary& summary);

// One panel for each column of numbers, with the trials drawn over each other from their starts, in memory that does
// not grow with the recording.
class SignalsFigure {
 public:
  explicit SignalsFigure(const recording::Summary& summary);

  // Rows come in order.
  void AddRow(int trial, double time, std::span<const double> values);
  Figure Finish();

 private:
  // Thins the newest rows into each panel's last line.
  void Flush();

  Figure figure_;
  std::vector<size_t> columns_;  // Of each panel.
  size_t trials_;
  size_t trial_stride_;
  size_t rows_in_stretch_;
  int trial_ = -1;
  double start_ = 0;
  std::vector<double> times_;
  std::vector<std::vector<double>> values_;  // For each panel, at `times_`.
};

}  // namespace understudy::report

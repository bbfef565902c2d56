// Many runs drawn over each other, in memory that does not grow with their number.
#pragma once

#include <string>
#include <vector>

#include "base/matrix.h"
#include "report/figure.h"
#include "report/trajectory.h"

namespace understudy::report {

// A few runs get a colour each. More share one; and of very many, an even sample is drawn over the range of them all.
class Overlay {
 public:
  static constexpr size_t kMostColoured = 6;
  static constexpr size_t kMostDrawn = 40;
  static constexpr size_t kMostPanels = 64;

  // One panel against time for each signal. `noun` is what a run is called, such as "start".
  Overlay(const Layout& layout, const std::vector<Signal>& signals, Series::Mark mark, std::string noun);

  // One row a time and one column a signal; if the last row is lacking, the one before it holds. A run that `failed` is
  // drawn apart, and left out of the range.
  void Add(const Matrix& values, bool failed = false);

  std::vector<Panel> Panels() const;
  // What was left out, if anything, as sentences.
  std::string Caption() const;

 private:
  struct Run {
    int number;
    bool failed;
    std::vector<Series> lines;
  };

  std::vector<double> times_;
  std::vector<Panel> panels_;  // With no series yet.
  size_t signals_;
  Series::Mark mark_;
  std::string noun_;
  std::vector<Run> sample_;  // The runs whose number is a multiple of `stride_`.
  int stride_ = 1;
  int runs_ = 0;
  std::vector<Series> ranges_;
};

// Labels and colours the line of one of `count` runs, as an Overlay does.
void StyleRun(Series& line, const std::string& noun, int number, size_t count, bool failed);

// For a signal against time, with no series yet.
Panel TimePanel(const Signal& signal);

// One column of `values`, as Overlay::Add takes them, at each time.
std::vector<double> AtEachTime(const Matrix& values, size_t column, size_t times);

}  // namespace understudy::report

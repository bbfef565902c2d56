// What an import read and did, to be shown before anything is learnt from it.
#pragma once

#include <string>
#include <vector>

#include "recording/recording.h"

namespace understudy::recording {

struct FileSummary {
  std::string name;
  std::string format;  // Such as "Vicon" or "text with semicolons".
  size_t rows = 0;
};

struct ColumnSummary {
  std::string name;
  std::string unit;
  std::string source;              // Its name in the file; empty when derived.
  double rate = 0;                 // Hz, as recorded.
  std::vector<std::string> steps;  // What was done to it, in order, such as "deg to rad".
  double min = kMissing;           // NaN for words.
  double max = kMissing;
  bool derived = false;
};

struct Summary {
  std::vector<FileSummary> files;
  std::vector<ColumnSummary> columns;  // In the recording's order.
  std::vector<std::string> ignored;    // Columns and variables that were left out.
  std::vector<std::string> absent;     // The plant's states and controls that nothing supplied.
  std::vector<std::string> notes;
  size_t trials = 0;
  size_t rows = 0;
  double rate = 0;      // Hz, of the first trial.
  double shortest = 0;  // Seconds, of a trial.
  double longest = 0;

  // The entry of this name, which is added when new.
  ColumnSummary& Of(const std::string& column);
  // Each of these leaves out a repeat.
  void Step(const std::string& column, const std::string& step);
  void Ignore(const std::string& column);
  void Note(const std::string& note);

  // Fills in the sizes, units and ranges of the finished recording.
  void Measure(const Recording& recording);
};

}  // namespace understudy::recording

// How to read, match and prepare recordings. docs/recordings.md explains each step and the order in which they run.
#pragma once

#include <absl/status/status.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace understudy::recording {

// Seconds, from an event or on a trial's own clock.
struct Window {
  double from = 0;
  double to = 0;
};

// A number left at zero is not given. A column goes by its name in the file or by the name that it is mapped to.
struct ImportOptions {
  // Reading
  std::string encoding;                  // Of text with no byte-order mark; UTF-8 when empty.
  std::string time;                      // The time column, where its name does not show it.
  std::string trial;                     // The column that tells trials apart, likewise.
  double rate = 0;                       // Hz, for files that have no time column.
  std::map<std::string, double> shifts;  // File name to seconds added to its clock.

  // Columns
  std::map<std::string, std::string> map;    // New name to column.
  std::map<std::string, std::string> units;  // Column to "UNIT", or "FROM:TO" where no plant gives the target.
  std::map<std::string, double> scales;      // After unit conversion, a value becomes scale * value + offset.
  std::map<std::string, double> offsets;
  std::vector<std::string> unwrap;  // Angles that jump by a turn.
  std::vector<std::string> keep;    // With a plant, these too; without one, these alone.
  std::vector<std::string> ignore;

  // Gaps
  double fill_gaps = 0;  // The longest, in seconds, to bridge by a straight line.
  bool split_at_gaps = false;

  // Filters
  double lowpass = 0;    // Hz.
  int filter_order = 2;  // Of each of the two passes.
  std::vector<std::string> emg;
  double emg_highpass = 20;            // Hz; zero only removes the mean.
  double emg_envelope = 10;            // Hz.
  std::vector<std::string> normalize;  // Divided by their peak, as EMG always is.
  std::map<std::string, double> mvc;   // Column to the value that becomes 1, in place of the peak.

  // Trials
  std::vector<int> trials;  // Keep only these.
  std::string cut;          // An event: each occurrence gives one trial.
  std::string align;        // An event: its first occurrence falls at the same time in every trial.
  std::optional<Window> window;
  double resample = 0;                       // Hz.
  std::map<std::string, double> average_by;  // Column to how far starts may differ; zero for 5% of its range.
};

// Checks all that can be checked without the files.
absl::Status Validate(const ImportOptions& options);

}  // namespace understudy::recording

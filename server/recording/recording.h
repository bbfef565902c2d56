// The one recording type: what is imported from a lab's files, what an episode records, and what learning reads.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace understudy::recording {

inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

struct Column {
  std::string name;
  std::string unit;            // Empty when nothing stated it.
  std::vector<double> values;  // One for each row of the recording; NaN where there is none.
  // Set for a column of words, such as an episode's outcome. Its values are then indices into these.
  std::vector<std::string> words;
  bool derived = false;  // Computed from another column, as a velocity from a position, rather than measured.
};

// The rows [begin, end) of a recording. Never empty.
struct Trial {
  size_t begin = 0;
  size_t end = 0;

  size_t rows() const { return end - begin; }
};

// Stored by column, since filters, conversions and storage all work on one signal at a time.
struct Recording {
  std::string name;           // For messages: its name on the server, or its file's.
  std::vector<Trial> trials;  // In order, covering every row. A trial's number is its index.
  std::vector<double> times;  // Seconds, one for each row; strictly increasing within a trial.
  std::vector<Column> columns;
  // Of episodes: the texts of the scene and the plant in which they ran. Empty for an import.
  std::string scene;
  std::string plant;

  // The column of exactly this name, or null.
  const Column* Find(std::string_view column) const;
};

}  // namespace understudy::recording

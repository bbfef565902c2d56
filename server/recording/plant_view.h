// Recordings as the matrices of one plant, for learning and identification.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/matrix.h"
#include "model/plant.h"
#include "recording/recording.h"

namespace understudy::recording {

enum class Origin : uint8_t {
  kAbsent,    // Not recorded: the whole column is NaN.
  kMeasured,  // Read from a file, though perhaps filtered or resampled.
  kDerived,   // Differentiated from a measured state, so its errors are not independent of that state's.
};

struct Signals {
  Matrix values;                // One row a sample, one column for each of the plant's signals, in the plant's order.
  std::vector<Origin> origins;  // One a column.

  bool has(int column) const { return origins[column] != Origin::kAbsent; }
};

// In the plant's units. A column that is not absent has a number in every row, except that the last row may hold NaN
// for controls and outputs. Row k's controls act from times[k] to times[k + 1].
struct PlantTrial {
  std::string name;  // For messages, such as "hits.csv, trial 3".
  Vector times;      // Strictly increasing, but not always evenly or from zero.
  Signals states;
  Signals controls;
  Signals outputs;
};

// Every trial of the recordings, in order. Columns are found by their exact names, so the recordings must have been
// imported for this plant, which also refuses gaps.
std::vector<PlantTrial> ViewForPlant(std::span<const Recording> recordings, const model::Plant& plant);

}  // namespace understudy::recording

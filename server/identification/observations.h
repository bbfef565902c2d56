// What a fit compares with: the signals that were really measured, and the controls that drove them.
#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <string>
#include <vector>

#include "base/matrix.h"
#include "model/plant.h"
#include "recording/plant_view.h"

namespace understudy::identification {

// A measured state or output. A derived velocity is not one: it only repeats its position's information.
struct Channel {
  std::string name;
  std::string unit;
  int signal = 0;     // Among the plant's states followed by its outputs.
  double spread = 1;  // Its standard deviation over all samples; 1 if it never changes.
};

// A trial, or part of one. Every matrix has a row for each time.
struct Record {
  std::string name;
  Vector times;
  Matrix controls;  // Without gaps.
  Matrix measured;  // One column a channel; NaN where there is no sample.
  Matrix states;    // A first guess, without gaps.

  int rows() const { return static_cast<int>(times.size()); }
  Record Part(int begin, int end) const;
};

struct Observations {
  std::vector<Channel> channels;
  std::vector<Record> records;
  double interval = 0;         // The median time between rows.
  bool hidden_states = false;  // Whether some state is neither measured nor derived.
  // For each state, one over the variance of a prior about its first guess; 0, or empty, for none.
  Vector start_weights;

  Vector Spreads() const;
  Vector Counts() const;  // Of each channel's samples.
  int Rows() const;
  int Longest() const;  // The most rows in a record.
};

// Leaves out trials of one row, and those in which nothing was measured.
absl::StatusOr<Observations> Observe(const model::Plant& plant, std::span<const recording::PlantTrial> trials);

}  // namespace understudy::identification

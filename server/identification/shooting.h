// Multiple shooting. Records are cut into segments, and each is simulated, in a SIMD lane, from a start of its own:
//
//   residual(k, c) = (simulated channel c at row k - measured) / noise(c).
#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/matrix.h"
#include "base/progress.h"
#include "identification/observations.h"
#include "model/task.h"
#include "symbolic/program.h"

namespace understudy::identification {

// The rows [begin, end) of a record.
struct Segment {
  int record = 0;
  int begin = 0;
  int end = 0;
  Vector start;

  int rows() const { return end - begin; }
};

inline double Duration(const Observations& observations, const Segment& segment) {
  const Vector& times = observations.records[segment.record].times;
  return times[segment.end - 1] - times[segment.begin];
}

struct Integration {
  model::Integrator integrator = model::Integrator::kRk4;
  double step = std::numeric_limits<double>::infinity();  // The usual substep; infinite for one step a row.

  int Substeps(double interval) const;
};

// All that decides the residuals.
struct Estimate {
  Vector parameters;  // Every one of the plant's.
  std::vector<Segment> segments;
  Integration integration;
  Vector noise;            // Of each channel.
  double persistence = 1;  // How many samples are worth one independent one, and so how much a prior weighs.
};

// If `cost` is not finite, nothing else is of use.
struct Residuals {
  double cost = 0;    // The sum of their squares.
  Vector squares;     // The same for each channel.
  Vector neighbours;  // For each channel, the sum of products of consecutive residuals.
  double growth = 0;  // About the most that a segment multiplies a change of its start by, in any units.
  // Z'Z for each block of each segment in turn. The columns of Z are the residuals' derivatives by the segment's start,
  // then by the chosen parameters, and last the residuals themselves.
  std::vector<Matrix> grams;
};

class Shooter {
 public:
  // `program` is from CompileShooting.
  Shooter(std::shared_ptr<const symbolic::Program> program, Observer observer)
      : program_(std::move(program)), observer_(std::move(observer)) {}

  // Without growth and grams.
  Residuals Compare(const Observations& observations, const Estimate& estimate);
  // Each segment's rows are shared evenly among `blocks`.
  Residuals Linearise(const Observations& observations, const Estimate& estimate, std::span<const int> parameters,
                      int blocks = 1);

  // Gets every state and output of every row, in no particular order of segments.
  using Visitor = std::function<void(int record, int row, const Vector& signals)>;
  void Simulate(const Observations& observations, const Estimate& estimate, const Visitor& visit);
  // The observations with each sample replaced by its simulation.
  Observations Replay(const Observations& observations, const Estimate& estimate);

  void Announce(const Progress& progress) { progress_ = progress; }
  // Once the observer has asked to stop, every cost is NaN and Simulate visits nothing.
  bool cancelled() const { return cancelled_; }

 private:
  class Batch;

  bool Proceed();

  std::shared_ptr<const symbolic::Program> program_;
  Observer observer_;
  Progress progress_;
  int64_t work_ = 0;
  bool cancelled_ = false;
};

// A gram with the start eliminated: for a change d of the parameters and v = (d, 1), the best change of the start is
// -coupling * v, which leaves the cost v' * reduced * v.
struct Elimination {
  Elimination(const Matrix& gram, int states, double ridge);

  Matrix coupling;
  Matrix reduced;
};

// The sum of every gram's `reduced`.
Matrix Reduce(std::span<const Matrix> grams, int states);

}  // namespace understudy::identification

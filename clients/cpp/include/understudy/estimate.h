// A robot's own estimate of its state, from its measurements and a feedback table's observer. It serves the fallback
// and local tracking; while answers come, the server's estimate is used.
#pragma once

#include <cstddef>
#include <vector>

#include "understudy/v1/execution.pb.h"

namespace understudy::client {

// Whether a sound table has an observer for so many measurements, with arrays of the right sizes and finite numbers.
bool HasObserver(const v1::FeedbackTable& table, size_t measurements);

// A linear Kalman filter. Its tables must have an observer. If it overflows, its state is not finite.
class Estimate {
 public:
  // Moves on by `seconds` under `control`, and takes in the readings, with the model of the table's row for `time`.
  // A reading that is not finite is left out, and so are all if there are too many or too few.
  void Step(const v1::FeedbackTable& table, double time, double seconds, const std::vector<double>& control,
            const std::vector<double>& readings);

  std::vector<double> state;
  std::vector<double> covariance;  // Row by row.

 private:
  // `model` is the row's.
  void Predict(const v1::Observer& observer, const double* model, double seconds, const std::vector<double>& control);
  void Correct(size_t sensor, const double* slopes, double surprise, double noise);
  // One line of a model, at the state.
  double Apply(const double* line, const std::vector<double>& control) const;

  std::vector<bool> surprised_;  // For each sensor, by its last reading.
  std::vector<double> vector_;
  std::vector<double> transition_;
  std::vector<double> product_;
};

}  // namespace understudy::client

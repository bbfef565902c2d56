// Turns a backup into the feedback table that a client can run by itself.
#pragma once

#include "assist/lookahead.h"
#include "execution/feedback_table.h"

namespace understudy::assist {

inline constexpr int kMaxFallbackRows = 12;

struct Fallback {
  execution::FeedbackTable table;  // Its times are seconds from the last tick's time.
  double rest_time = 0;            // From when the plant is at rest, and the last row holds it there.
  std::span<const double> path;    // The backup's states, step by step and row by row.
  std::span<const double> rates;   // How fast it may change each control. Empty if only the plant bounds that.
};

// Nothing here allocates after construction.
class FallbackWriter {
 public:
  FallbackWriter(const Safeguard& guard, Lookahead& lookahead);

  // `held`, unless empty, lasts until the mark; the backup runs from there. Each row has the roll-out's mean control,
  // and steers back to its states, so that errors of the model do not build up into a drift.
  const Fallback& Write(std::span<const double> held, const Lookahead::Mark& mark, const Backup& backup,
                        double authority, std::span<const double> rates);

 private:
  struct Row {
    Eigen::Map<Vector> state;
    Eigen::Map<Vector> control;
    Eigen::Map<Matrix> gain;
  };

  Row AddRow(double time, double elapsed);  // With the state that the path has then, and otherwise zeros.
  const Matrix& GainOf(size_t cell) const;
  void AddMovingRow(double time, double from, double width);
  void AddRestingRow(double time, double elapsed);

  const Safeguard& guard_;
  Lookahead& lookahead_;
  Matrix path_;      // The state after each step.
  Matrix controls_;  // Over each step.
  std::vector<double> turns_;
  Fallback fallback_;
};

}  // namespace understudy::assist

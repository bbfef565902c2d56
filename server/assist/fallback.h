// Turns a backup into the feedback table that a client can run by itself.
#pragma once

#include "assist/feedback_table.h"
#include "assist/lookahead.h"

namespace understudy::assist {

inline constexpr int kMaxFallbackRows = 8;

struct Fallback {
  FeedbackTable table;           // Its times are seconds from the last tick's time.
  double rest_time = 0;          // From when the plant is at rest, and the last row holds it there.
  std::span<const double> path;  // The backup's states, step by step and row by row.
};

// Nothing here allocates after construction.
class FallbackWriter {
 public:
  FallbackWriter(const Safeguard& guard, Lookahead& lookahead);

  // `held`, unless empty, lasts until the mark; the backup runs from there. Each row is the backup's own law, plus a
  // pull towards where the roll-out was then, so that errors of the model do not build up into a drift.
  const Fallback& Write(std::span<const double> held, const Lookahead::Mark& mark, const Backup& backup);

 private:
  void AddRow(double time, double elapsed, const Backup& backup, double pushing);

  const Safeguard& guard_;
  Lookahead& lookahead_;
  Matrix path_;  // The state after each step.
  std::vector<double> turns_;
  Fallback fallback_;
};

}  // namespace understudy::assist

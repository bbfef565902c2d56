// Runs a feedback table on a fine model as robots would: each with its own parameters, start, noise and timing.
#pragma once

#include <string>
#include <vector>

#include "estimation/estimator.h"
#include "execution/executable.h"
#include "execution/fine_model.h"

namespace understudy::execution {

inline constexpr double kParameterError = 0.03;

struct Trial {
  const FeedbackTable& table;
  // If set, most runs change to it, at times spread over the table.
  const FeedbackTable* fallback = nullptr;
  size_t first_row = 0;
  Vector start;       // At the time of that row.
  double period = 0;  // The longest between ticks, and the longest delay.
  int runs = 64;
  // If set, most runs have only the plant's measurements, and steer by what this makes of them.
  estimation::Estimator* estimator = nullptr;
};

struct Verdict {
  std::string fault;  // For people; empty if every run kept the limits, and every quiet one came to rest.
  // Of the first run, which has the exact parameters and start, no noise and no delay.
  double cost = 0;      // The task's, from the first row on.
  Vector impact_state;  // Empty if a fault came first.
  // For each state, over all runs.
  std::vector<double> least;
  std::vector<double> most;
  std::vector<double> deviation;  // From the table, even under the fallback, as the robot sees it.
};

// `plan` gives the control limits and the tolerance of the start. A plant is at rest once, late in the hold after the
// table's end, it moves by a negligible share of that tolerance. The same trial always gets the same verdict.
Verdict Verify(FineModel& model, const ExecutablePlan& plan, const Trial& trial);

}  // namespace understudy::execution

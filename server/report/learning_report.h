// The report on learnt weights.
#pragma once

#include <string>
#include <vector>

#include "report/plan_report.h"
#include "report/report.h"

namespace understudy::report {

// Only figures need the matrices.
struct Learning {
  struct Channel {
    Signal signal;
    double rms_error = 0;
    double explained = 0;
    double noise = 0;
  };
  struct Reproduction {
    double duration = 0;
    Matrix measured;  // One column a channel.
    Matrix demonstrated_controls;
    Matrix states, controls, outputs;
  };

  bool by_mwal = false;
  std::vector<Term> terms;
  std::vector<double> low, high;  // For each term, or empty.
  Matrix history;
  int iterations = 0;
  double seconds = 0;
  Layout layout;  // The expert's signals.
  bool controls_recorded = true;
  std::vector<std::string> failures, warnings;
  std::vector<Channel> channels;
  int demonstrations = 0;
  std::vector<Reproduction> first;  // The few that are drawn.
};

// Has the tables "weights" and "channels" and, if `with_figures`, the figure "learning".
Report ReportLearning(const Learning& learning, bool with_figures);

Panel WeightsByIteration(const Learning& learning);

// One column of `values` over a movement of `steps` steps. If the last row is lacking, the one before it holds.
Series AgainstTime(const Matrix& values, size_t column, double duration, Eigen::Index steps, Series series);

}  // namespace understudy::report

// The report on a transfer, beside plain imitation.
#pragma once

#include <string>
#include <vector>

#include "report/learning_report.h"
#include "transfer/comparison.h"

namespace understudy::report {

struct Transfer {
  std::string learner;
  Layout layout;  // The learner's signals.
  std::vector<std::string> positions, torques;
  transfer::Comparison comparison;
  std::vector<std::string> warnings;
};

// Puts the table "comparison" and the figure "transfer" first in the report on the learning, and adds the verdict on
// the transferred plans.
void AddTransfer(const Learning& learning, const Transfer& transfer, const Verdict& plans, bool with_figures,
                 Report& report);

}  // namespace understudy::report

// The report on roll-outs under noise, built one start at a time.
#pragma once

#include <vector>

#include "report/overlay.h"
#include "report/report.h"
#include "simulation/rollouts.h"

namespace understudy::report {

class SimulationReport {
 public:
  // `rollouts` is the number from each start. Only the figure needs a summary's matrices.
  SimulationReport(const Layout& layout, int rollouts, bool with_figure);

  // Each in the order of the starts.
  void AddPlan(const planning::Plan& plan) { expected_costs_.push_back(plan.expected_cost); }
  void Add(const simulation::RolloutSummary& summary);

  // Puts the table and the figure "rollouts" before those of the report on the plans. The values `mean_cost` and
  // `standard_error` are those of the mean over all starts.
  void Extend(Report& plans) const;

 private:
  void Draw(const simulation::RolloutSummary& summary, int start);
  Figure MakeFigure() const;

  Layout layout_;
  int rollouts_;
  bool with_figure_;
  std::vector<double> expected_costs_;
  std::vector<simulation::RolloutSummary> summaries_;  // Without their matrices.
  std::vector<Panel> panels_;                          // States, then controls.
};

}  // namespace understudy::report

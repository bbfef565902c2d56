// The report on a task's plans, built one plan at a time, so that a large result need never be in memory whole.
#pragma once

#include <string>
#include <vector>

#include "planning/plan.h"
#include "report/overlay.h"
#include "report/report.h"

namespace understudy::report {

struct Term {
  std::string name;
  double weight = 0;
};

// A finer simulation that ends further from its plan than this share of a state's range earns a warning.
inline constexpr double kLargestTrustedDrift = 0.1;

// Has the table "plans" and, if `with_figures`, the figures "trajectories", "outputs", "convergence" and "costs". Only
// those need a plan's matrices.
class PlanReport {
 public:
  PlanReport(const Layout& layout, std::vector<Term> terms, bool with_figures);

  void Add(const planning::Plan& plan);  // In the order of the starts.
  Report Finish(double solve_seconds) const;

 private:
  // How many starts drift too far, and the worst of them.
  struct Drift {
    void Add(int number, const planning::Refinement& refinement);

    int count = 0;
    int start = 0;
    planning::Refinement worst;
  };

  Verdict MakeVerdict(double solve_seconds) const;
  std::string Describe(const Drift& drift) const;
  Table MakeTable() const;
  Figure MakeCosts() const;

  Layout layout_;
  std::vector<Term> terms_;
  bool with_figures_;
  std::vector<planning::Plan> plans_;  // Without their matrices and histories.
  std::vector<int> iterations_;
  Drift open_loop_, closed_loop_;
  Overlay states_, controls_, outputs_;
  std::vector<Series> histories_;
};

// Such as "12.3 ms" or "4.5 s".
std::string Duration(double seconds);

// Adds the first few of `reasons` to the failures, and then how many more there are.
void AddFailures(const std::vector<std::string>& reasons, Verdict& verdict);

}  // namespace understudy::report

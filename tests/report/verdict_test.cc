#include <gmock/gmock.h>

#include <cmath>

#include "report/plan_report.h"
#include "report/simulation_report.h"

namespace understudy::report {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const Layout kLayout{.duration = 1, .steps = 1, .states = {{"q", "rad"}}};

planning::Plan Converged() {
  return {.terms = Vector::Constant(1, 3),
          .cost = 6,
          .expected_cost = 6,
          .stop = planning::Stop::kConverged,
          .history = {{}, {}}};
}

Report ReportOn(const std::vector<planning::Plan>& plans) {
  PlanReport report(kLayout, {{"effort", 2}}, false);
  for (const planning::Plan& plan : plans) report.Add(plan);
  return report.Finish(0.0015);
}

TEST(PlanReport, TabulatesWeightedTerms) {
  const Report report = ReportOn({Converged()});
  EXPECT_THAT(report.verdict.summary, ElementsAre("1 of 1 start converged, in 1.5 ms of solving."));
  EXPECT_THAT(report.verdict.failures, IsEmpty());
  EXPECT_THAT(report.verdict.warnings, IsEmpty());
  EXPECT_EQ(report.tables[0].rows[0], (std::vector<Cell>{0.0, 6.0, 6.0, 1.0, 0.0, "converged"}));
}

TEST(PlanReport, SaysWhyTheFirstFewFailed) {
  planning::Plan stalled = Converged();
  stalled.stop = planning::Stop::kStalled;
  stalled.message = "no step helps";
  std::vector<planning::Plan> plans(9, stalled);
  plans[0] = Converged();
  const Verdict verdict = ReportOn(plans).verdict;
  EXPECT_EQ(verdict.failures.front(), "Start 1 did not converge: no step helps");
  EXPECT_EQ(verdict.failures.back(), "3 more failed.");
}

TEST(PlanReport, WarnsOfTheWorstDrift) {
  std::vector<planning::Plan> plans(3, Converged());
  plans[1].open_loop = {Vector::Constant(1, -0.25), 0.5};
  plans[2].open_loop = {Vector::Constant(1, 0.1), 0.2};
  EXPECT_THAT(
      ReportOn(plans).verdict.warnings,
      ElementsAre(HasSubstr("controls alone, start 1 ends with q off by 0.25 rad, 50% of its range (the worst of 2")));
  plans[2].closed_loop.relative_error = INFINITY;
  EXPECT_THAT(ReportOn(plans).verdict.warnings, ElementsAre(HasSubstr("under its feedback law, start 2 diverges")));
}

TEST(SimulationReport, AveragesOverIndependentStartsAndFailsOnDivergence) {
  SimulationReport simulation(kLayout, 100, false);
  const auto add = [&](const simulation::RolloutSummary& summary) {
    simulation.AddPlan(Converged());
    simulation.Add(summary);
    Report report;
    simulation.Extend(report);
    return report.verdict;
  };
  add({.mean_cost = 1, .standard_error = 3});
  const Verdict verdict = add({.mean_cost = 2, .standard_error = 4});
  EXPECT_EQ(verdict.values.at("mean_cost"), 1.5);
  EXPECT_EQ(verdict.values.at("standard_error"), 2.5);
  EXPECT_THAT(verdict.failures, IsEmpty());
  EXPECT_THAT(add({.mean_cost = NAN, .diverged = 7}).failures, ElementsAre("Start 2: 7 of 100 roll-outs diverged."));
}

}  // namespace
}  // namespace understudy::report

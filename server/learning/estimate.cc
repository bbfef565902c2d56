#include "learning/estimate.h"

namespace understudy::learning {

Estimate PlanNearDemonstrations(const Lesson& lesson, const Vector& weights, const planning::PlanOptions& options) {
  Estimate estimate{.weights = weights};
  for (const Demonstration& demonstration : lesson.demonstrations.trials) {
    estimate.problems.push_back(demonstration.AsProblem(lesson.task, weights, lesson.demonstrations.states_known));
  }
  estimate.plans = lesson.replanner.Solve(estimate.problems, options);
  return estimate;
}

void Replan(const Lesson& lesson, const Vector& weights, const planning::PlanOptions& options, Estimate& estimate) {
  estimate.weights = weights;
  for (size_t i = 0; i < estimate.problems.size(); ++i) {
    estimate.problems[i].weights = weights;
    estimate.problems[i] = WarmStarted(std::move(estimate.problems[i]), estimate.plans[i]);
  }
  estimate.plans = lesson.replanner.Solve(estimate.problems, options);
}

}  // namespace understudy::learning

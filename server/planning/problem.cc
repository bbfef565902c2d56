#include "planning/problem.h"

namespace understudy::planning {

Problem ProblemFrom(const model::Task& task, const Vector& start) {
  Problem problem{.start = start,
                  .weights = Vector(task.costs.size()),
                  .parameters = Vector(task.plant.parameters.size()),
                  .duration = task.duration};
  for (int i = 0; i < problem.weights.size(); ++i) problem.weights[i] = task.costs[i].weight;
  for (int i = 0; i < problem.parameters.size(); ++i) problem.parameters[i] = task.plant.parameters[i].value;
  return problem;
}

std::vector<Problem> ProblemsOf(const model::Task& task) {
  std::vector<Problem> problems;
  problems.reserve(task.starts.rows());
  for (int i = 0; i < task.starts.rows(); ++i) problems.push_back(ProblemFrom(task, task.starts.row(i)));
  return problems;
}

}  // namespace understudy::planning

#include "learning/groups.h"

namespace understudy::learning {

std::map<int, std::vector<size_t>> GroupsOf(std::span<const int> steps) {
  std::map<int, std::vector<size_t>> groups;
  for (size_t i = 0; i < steps.size(); ++i) groups[steps[i]].push_back(i);
  return groups;
}

Plans SolveInGroups(std::span<const planning::Problem> problems, std::span<const int> steps,
                    absl::FunctionRef<Plans(int steps, std::span<const planning::Problem>)> solve) {
  const std::map<int, std::vector<size_t>> groups = GroupsOf(steps);
  if (groups.size() == 1) return solve(steps[0], problems);
  std::vector<planning::Plan> plans(problems.size());
  for (const auto& [length, members] : groups) {
    std::vector<planning::Problem> equal;
    for (const size_t member : members) equal.push_back(problems[member]);
    Plans solved = solve(length, equal);
    if (!solved.ok()) return solved;
    for (size_t i = 0; i < members.size(); ++i) plans[members[i]] = std::move((*solved)[i]);
  }
  return plans;
}

}  // namespace understudy::learning

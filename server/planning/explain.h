// Says why a plan did not converge, in the user's own names.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/task.h"
#include "planning/plan.h"
#include "planning/problem.h"
#include "symbolic/tape.h"

namespace understudy::planning {

class Explainer {
 public:
  explicit Explainer(const model::Task& task) : task_(task) {}

  // Empty for a plan that converged. Needs the plan's violation.
  std::string Explain(const Problem& problem, const Plan& plan);

 private:
  // An equation, cost term or constraint that the solver evaluates.
  struct Suspect {
    std::string label;
    const model::Formula* formula;
    bool at_end;
  };

  void Prepare();
  // A clause that says how many steps the plant needs, if it has too few.
  std::string Stiffness(const Problem& problem, const Plan& plan);
  std::string FindFault(const Problem& problem, const Plan& plan);
  std::string Describe(size_t suspect, const std::vector<double>& values) const;
  std::string FaultInValues(const Problem& problem, const Plan& plan) const;
  std::string FaultInDerivatives(const Problem& problem, const Plan& plan) const;

  const model::Task& task_;
  std::vector<Suspect> suspects_;              // The dynamics come first.
  std::optional<symbolic::Tape> values_;       // Of the suspects, then of the plant's outputs.
  std::optional<symbolic::Tape> derivatives_;  // Of each suspect by each state and control.
};

}  // namespace understudy::planning

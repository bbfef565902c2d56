// A task's outputs and constraints along any trajectory.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string>
#include <vector>

#include "model/task.h"
#include "planning/plan.h"
#include "planning/problem.h"
#include "symbolic/compiler.h"

namespace understudy::planning {

struct Measurements {
  Matrix outputs;  // One row a node. In the last, outputs that need a control are NaN.
  Violation violation;
};

class Measurer {
 public:
  static absl::StatusOr<Measurer> Create(const model::Task& task, symbolic::Compiler& compiler);

  // `states` has one row more than `controls`.
  Measurements Measure(const Problem& problem, const Matrix& states, const Matrix& controls) const;

 private:
  Measurer(std::shared_ptr<const symbolic::Program> program, const model::Task& task);

  std::shared_ptr<const symbolic::Program> program_;
  std::vector<bool> needs_control_;  // For each output, then each constraint.
  std::vector<std::string> constraint_names_;
};

}  // namespace understudy::planning

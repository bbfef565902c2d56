// Each cost term of a recorded movement, and how it would change with each command.
#pragma once

#include <absl/status/statusor.h>

#include <memory>

#include "learning/demonstration.h"
#include "symbolic/compiler.h"

namespace understudy::learning {

struct TermSlopes {
  Vector terms;
  Matrix slopes;      // One row a term; one column for each control at each step, step by step.
  int free_from = 0;  // The step from which the movement touches no state limit or constraint.
};

class Adjoint {
 public:
  static absl::StatusOr<Adjoint> Create(const model::Task& task, symbolic::Compiler& compiler);

  // One backward pass, with a term in each SIMD lane.
  TermSlopes Run(const Demonstration& demonstration) const;

 private:
  Adjoint(std::shared_ptr<const symbolic::Program> program, const model::Task& task)
      : program_(std::move(program)), task_(&task) {}

  std::shared_ptr<const symbolic::Program> program_;
  const model::Task* task_;
};

}  // namespace understudy::learning

// Inverse dynamics: the commands behind a recorded movement.
#pragma once

#include <vector>

#include "learning/demonstration.h"
#include "symbolic/tape.h"

namespace understudy::learning {

class CommandInferrer {
 public:
  explicit CommandInferrer(const model::Task& task);

  // Sets the controls that are not `known` so that each step lands as near the next state as their limits allow. Where
  // several commands would do, they stay near those of the step before.
  void Infer(const std::vector<bool>& known, Demonstration& demonstration) const;

 private:
  const model::Task& task_;
  symbolic::Tape step_;
};

}  // namespace understudy::learning

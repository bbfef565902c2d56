// The weights under which the recorded commands come nearest to being stationary. It needs no planning, and is exact
// for clean demonstrations, but noise biases it: it serves as the fit's first guess.
#pragma once

#include "learning/adjoint.h"

namespace understudy::learning {

class InverseKkt {
 public:
  explicit InverseKkt(const model::Task& task);

  // Leaves out the commands that need not be stationary: those at or near a limit, or before the state touches one.
  void Add(const Demonstration& demonstration, TermSlopes slopes);

  // Both are positive and sum to 1.
  Vector Weights() const;
  Vector BalancedWeights() const;  // With which every term pulls equally hard.

 private:
  Vector Sizes() const;

  const model::Task& task_;
  Matrix products_;  // Of each pair of terms' slopes.
};

}  // namespace understudy::learning

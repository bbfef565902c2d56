// The two plain ways to imitate a demonstration, as commands for the learner with one row for each of the expert's
// steps. Where one does not apply, its status says why, for people.
#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/progress.h"
#include "model/task.h"
#include "transfer/impedance.h"

namespace understudy::transfer {

struct Movement {
  double duration = 0;
  const Matrix& states;
  const Matrix& controls;
};

// The commands that give the learner the expert's equilibrium and stiffness at each step.
absl::StatusOr<std::vector<Matrix>> ImitateFeatures(const model::Task& expert, const model::Task& learner,
                                                    const Joints& joints, std::span<const Movement> movements,
                                                    const Observer& observer = nullptr);

// Each of the learner's commands as offset + gain * one of the expert's.
struct Wiring {
  Matrix Apply(const Matrix& controls) const;

  std::vector<int> sources;
  Vector gains;
  Vector offsets;
  std::string description;
};

// The scaling and the pairing of controls with the least `cost`, which may be NaN.
absl::StatusOr<Wiring> ImitateCommands(const model::Plant& expert, const model::Plant& learner,
                                       std::span<const Movement> movements,
                                       const std::function<double(const Wiring&)>& cost);

// The same commands against time, held over `steps` steps.
Matrix Stretched(const Matrix& controls, int steps);

}  // namespace understudy::transfer

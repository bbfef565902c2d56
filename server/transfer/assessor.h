// Sums up one body's movements, one for each demonstration.
#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <utility>

#include "planning/measure.h"
#include "transfer/comparison.h"
#include "transfer/impedance.h"

namespace understudy::transfer {

// What one demonstration asks of a body.
struct Trial {
  planning::Problem problem;
  int steps = 0;
};

// NaN if any plan is not finite.
double MeanCost(std::span<const planning::Plan> plans, const Vector& weights);

class Assessor {
 public:
  // `task` and `joints` must outlive it.
  static absl::StatusOr<Assessor> Create(const model::Task& task, const Joints& joints, symbolic::Compiler& compiler);

  // Needs the plans' states, controls and terms.
  Approach Assess(std::span<const Trial> trials, std::span<const planning::Plan> plans) const;

 private:
  Assessor(const model::Task& task, const Joints& joints, planning::Measurer measurer)
      : task_(task), joints_(joints), measurer_(std::move(measurer)) {}

  Profile ProfileOf(const planning::Plan& plan, const Matrix& outputs, double duration) const;

  const model::Task& task_;
  const Joints& joints_;
  planning::Measurer measurer_;
};

}  // namespace understudy::transfer

// What an estimate's error may cost in clearance: three standard deviations of the worst of a scene's limits and of the
// centres of its body, now or after the error in their speeds has acted for a while.
#pragma once

#include <absl/status/statusor.h>

#include <memory>

#include "base/matrix.h"
#include "model/scene.h"
#include "symbolic/compiler.h"

namespace understudy::estimation {

// For one thread at a time. Only Create allocates.
class Allowance {
 public:
  static absl::StatusOr<Allowance> Create(const model::Scene& scene, symbolic::Compiler& compiler);

  // In the unit of the scene's margin, looking `ahead` seconds.
  double Of(double time, const Vector& state, const Matrix& covariance, std::span<const double> control, double ahead);

 private:
  Allowance(std::shared_ptr<const symbolic::Program> program, const model::Plant& plant);

  std::shared_ptr<const symbolic::Program> program_;
  symbolic::LaneArray constants_;
  symbolic::LaneArray input_;
  symbolic::LaneArray output_;
};

}  // namespace understudy::estimation

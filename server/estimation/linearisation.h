// A plant and its measurements to first order, from their compiled equations.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <span>

#include "base/matrix.h"
#include "model/plant.h"
#include "symbolic/compiler.h"

namespace understudy::estimation {

// With n states, m controls and p measurements. For one thread at a time, and only Create allocates.
class Linearisation {
 public:
  static absl::StatusOr<Linearisation> Create(const model::Plant& plant, symbolic::Compiler& compiler);

  const model::Plant& plant() const { return plant_; }

  // Sets everything below.
  void At(double time, std::span<const double> state, std::span<const double> control);
  // Sets only `rates`.
  void RatesAt(double time, std::span<const double> state, std::span<const double> control);

  // A step of which fourth-order integration loses only about a ten-millionth; infinite if any step is exact.
  double AccurateStep();

  Vector rates;
  Vector readings;
  Matrix slopes;  // n + p by n + m: of the rates and then the readings, by the state and then the control.
  // The covariance that the state gains in a second: from the plant's `noise` or, if it declares none, from small
  // errors in its parameters and controls.
  Matrix disturbance;

 private:
  Linearisation(std::shared_ptr<const symbolic::Program> program, const model::Plant& plant);
  void Load(double time, std::span<const double> state, std::span<const double> control);

  std::shared_ptr<const symbolic::Program> program_;
  model::Plant plant_;
  symbolic::LaneArray constants_;
  symbolic::LaneArray input_;
  symbolic::LaneArray output_;
  Matrix square_;
  Matrix fourth_;
};

// What Equations::ParameterValues gives for a plant with its own parameters, in a task without costs.
std::vector<double> ParameterValuesOf(const model::Plant& plant);

}  // namespace understudy::estimation

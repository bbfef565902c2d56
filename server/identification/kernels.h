// A plant compiled for simulation with sensitivities. A sensitivity is integrated by the same Runge-Kutta stages as the
// state, so it is the exact derivative of the simulation. The kernels handle one column of sensitivities a call, which
// keeps them small and the same whichever parameters are fitted.
#pragma once

#include <absl/status/statusor.h>

#include <array>
#include <memory>
#include <span>

#include "identification/observations.h"
#include "model/plant.h"
#include "symbolic/compiler.h"

namespace understudy::identification {

// The buffers:
//   clock     the time, and the length of the substep
//   stage     a Stage
//   motion    for the state or a sensitivity, three vectors: where the next stage is evaluated, where the substep
//             began, and the sum so far. They are equal between substeps.
//   slopes    the entries that vary of the derivative by the state
//   partials  the derivative by each parameter, column by column. Entries that are always zero are never written.
//   sample    for each channel the measurement, then for each its weight, which is zero where there is none
//   tallies   for each channel the sum of squared residuals, then of products of neighbours, then the last residual
enum KernelIndex : uint8_t {
  kAdvance,         // clock, stage, controls, motion, slopes, partials
  kAdvanceColumn,   // clock, stage, slopes, one column of partials, motion
  kCompare,         // clock, controls, motion, sample, residuals, tallies, slopes, partials
  kCompareColumn,   // sample, slopes, one column of partials, motion, the residuals' derivatives
  kAddProduct,      // a value for each channel, another such, their running dot product
  kEvaluateSignals  // clock, controls, motion, every state and output
};

// As shares of the substep: its own time, the next stage's, and its weight. Then whether it is the last.
using Stage = std::array<double, 4>;

absl::StatusOr<std::shared_ptr<const symbolic::Program>> CompileShooting(const model::Plant& plant,
                                                                         std::span<const Channel> channels,
                                                                         symbolic::Compiler& compiler);

}  // namespace understudy::identification

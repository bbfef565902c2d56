// Fits a plant's parameters to recordings by simulation error. docs/identification.md explains the method.
#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <string>
#include <vector>

#include "base/progress.h"
#include "identification/options.h"
#include "identification/prediction.h"
#include "recording/plant_view.h"
#include "symbolic/compiler.h"

namespace understudy::identification {

enum class Standing : uint8_t {
  kFitted,
  kAtBound,
  kHeld,  // The data cannot fix it, so it was not fitted. Its standard error is that of a guess.
  kTied,  // Fitted, but only relative to a held parameter, whose doubt its standard error includes.
};

struct FittedParameter {
  std::string name;
  double start = 0;
  double value = 0;
  double standard_error = 0;  // Given that the parameters which were not to be fitted are right.
  Standing standing = Standing::kFitted;
};

// A change of parameters that the recordings cannot see.
struct Ambiguity {
  std::string measure;               // The parameter that would settle it.
  std::vector<std::string> with;     // Those that would make up for a change of it.
  std::vector<std::string> changes;  // The unmeasured outputs and states that would differ.
  bool held = false;                 // Whether it lies among the fitted parameters alone, so that `measure` was held.
};

struct Identification {
  std::vector<FittedParameter> parameters;  // In the order of Options::fit.
  bool converged = false;
  std::vector<Ambiguity> ambiguities;
  bool examined_all = true;  // False if the plant has too many parameters to seek ambiguities among them all.
  model::Plant plant;        // With the new values and their uncertainty.

  std::vector<Channel> channels;
  Vector noise;  // For each channel, the standard deviation of its residuals.
  model::Integrator integrator = model::Integrator::kRk4;
  int substeps = 1;  // In the usual time between rows.
  int trials = 0;
  int segments = 0;
  double segment_seconds = 0;  // Of the longest.

  // `parameters` always use all the data. If `held_out`, the predictions come from a second fit that never saw the
  // trials which they predict; otherwise they are of the fitted trials.
  bool held_out = false;
  std::vector<Prediction> predictions;
};

absl::StatusOr<Identification> Identify(const model::Plant& plant, std::span<const recording::PlantTrial> trials,
                                        const Options& options, symbolic::Compiler& compiler,
                                        const Observer& observer = {});

}  // namespace understudy::identification

// Learns a plant's dynamics from recordings alone. docs/identification.md explains the method.
#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <string>
#include <vector>

#include "base/progress.h"
#include "koopman/forecast.h"
#include "recording/plant_view.h"

namespace understudy::koopman {

struct Options {
  std::string name;                 // Of the new plant.
  std::vector<std::string> angles;  // See Basis.
  std::vector<std::string> basis;
  double hold_out = 1.0 / 3;  // The share of the trials, or of a single trial, on which predictions are tested.
  double horizon = 1;         // Seconds.
};

struct Model {
  Source file;                         // Fitted to all the data.
  std::vector<std::string> equations;  // For each state, with numbers in place of parameters.
  Vector noise;                        // For each state, its standard deviation after one second.
  int candidates = 0;                  // Terms in the basis.
  int64_t steps = 0;
  int outliers = 0;
  std::vector<std::string> idle_controls;  // Those in no equation.
  bool held_out = false;                   // Whether the forecast is of data that its model never saw.
  Forecast forecast;
};

absl::Status Validate(const Options& options);

// `plant` was read from `outline`, and lends its signals, outputs and look; its dynamics and noise are not used.
absl::StatusOr<Model> Learn(const Source& outline, const model::Plant& plant,
                            std::span<const recording::PlantTrial> trials, const Options& options,
                            const Observer& observer = nullptr);

}  // namespace understudy::koopman

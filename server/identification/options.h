// What to identify, and what is known already.
#pragma once

#include <absl/status/status.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/task.h"

namespace understudy::identification {

inline constexpr size_t kMaxFitted = 200;  // Also the most parameters among which unseen directions are sought.

struct Bounds {
  double min = -model::kUnlimited;
  double max = model::kUnlimited;
};

struct Options {
  std::vector<std::string> fit;
  std::vector<std::string> measured;     // Known to be right. Every other parameter may be a guess.
  std::map<std::string, double> values;  // In place of the plant's: a fitted one's start, or a measured one's value.
  std::map<std::string, Bounds> bounds;
  std::optional<model::Integrator> integrator;  // One such step a row. Unset, the data decide.
  double hold_out = 1.0 / 3;                    // The share of the data on which predictions are tested.
};

absl::Status Validate(const Options& options, const model::Plant& plant);

}  // namespace understudy::identification

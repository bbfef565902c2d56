// States that are the rates of other states, as the plant's equations show: `q: qd` in its dynamics.
#pragma once

#include <absl/status/status.h>

#include <set>
#include <span>
#include <string>

#include "model/plant.h"
#include "recording/recording.h"
#include "recording/summary.h"

namespace understudy::recording {

// Differentiates a position, on its own clock, in each trial that lacks its velocity. The parts share no column.
void DeriveVelocities(const model::Plant& plant, std::span<Recording> parts, Summary& summary);

// Refuses a velocity that follows its position's changes but is over ten times too large or small, if the unit of
// either was `assumed`: one of them is then in degrees or millimetres, or the time in milliseconds.
absl::Status CheckVelocities(const model::Plant& plant, const Recording& recording,
                             const std::set<std::string>& assumed);

}  // namespace understudy::recording

// Synthetic demonstrations: plans under known weights, recorded as a lab might.
#pragma once

#include <vector>

#include "model/task.h"
#include "recording/plant_view.h"

namespace understudy::testing {

struct Rig {
  int seed = 0;
  double position_noise = 0;  // With this, the second half of the states are differenced from the first, as velocities.
  double command_noise = 0;   // On the record of each command, as a share of its range.
  double motor_noise = 0;     // On what each command does.
  double push_noise = 0;      // On each velocity, at each step.
  bool feedback = true;
  bool commands_recorded = true;
};

// One for each start of the task, under its own weights.
std::vector<recording::PlantTrial> Demonstrate(const model::Task& task, const Rig& rig = {});

Vector TrueWeights(const model::Task& task);

}  // namespace understudy::testing

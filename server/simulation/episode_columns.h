// Reads an episode's obstacles and outcome from the columns that a Recorder writes, or an imported file has.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "recording/recording.h"
#include "simulation/arbiter.h"

namespace understudy::simulation {

class ObstacleColumns {
 public:
  ObstacleColumns() = default;
  // The recording must outlive it. Velocities that it lacks are zero.
  ObstacleColumns(const recording::Recording& recording, int dimensions);

  bool empty() const { return all_.empty(); }
  // A column of numbers for lack of which an obstacle is left out; empty if none is.
  const std::string& missing() const { return missing_; }

  // An obstacle with no place or size in this row was not there.
  void AppendTo(std::vector<Obstacle>& obstacles, size_t row) const;

 private:
  // Null where the recording has none.
  struct Columns {
    std::array<const recording::Column*, 3> at{};
    std::array<const recording::Column*, 3> velocity{};
    const recording::Column* radius = nullptr;
  };

  std::vector<Columns> all_;
  std::string missing_;
};

// A file may give it on every row of the trial, or on the last alone. Empty if it gives none.
std::string OutcomeOf(const recording::Recording& recording, const recording::Trial& trial);

}  // namespace understudy::simulation

// Turns the ticks of episodes, simulated or real, into a recording with a trial for each episode.
//
// Its columns are the states, the controls that were really applied, the outputs, `asked.CONTROL`, `assist.reason`,
// `assist.clearance`, `assist.certified`, any further ones, `obstacle.N.*` (x, y, z, vx, vy, vz and radius, as far as
// the scene has dimensions) and `outcome`.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/scene.h"
#include "recording/import.h"
#include "simulation/arbiter.h"
#include "simulation/episode.h"
#include "simulation/probe.h"

namespace understudy::simulation {

// Such as "no_backup" and "crash".
std::string_view NameOf(Reason reason);
std::string_view NameOf(Outcome outcome);

// It allocates, so keep it off a robot's tick.
class Recorder {
 public:
  // What is empty or NaN here is missing in the recording.
  struct Row {
    double time = 0;  // Must rise within an episode.
    std::span<const double> state;
    std::span<const double> applied;  // From this row's time to the next. Only an episode's last row may lack it.
    std::span<const double> asked;
    std::span<const Obstacle> obstacles;  // Their number may change from row to row.
    std::string_view reason;
    double clearance = recording::kMissing;
    double certified = recording::kMissing;  // 0 or 1.
    std::span<const double> further;
    // Of the plant's measurements, if `state` is only an estimate. They replace what it gives for their columns, and
    // the other states and outputs are marked as derived, so that nothing takes them for evidence.
    std::span<const double> readings;
  };

  // `further` are columns of the caller's own. Give them names that start with "assist.", so that an import keeps them.
  explicit Recorder(const model::Scene& scene, const std::vector<recording::Column>& further = {});

  // The first row, and the first after EndEpisode, begins a trial.
  void Add(const Row& row);
  // Every row of the episode gets the outcome. An episode without rows leaves no trial.
  void EndEpisode(std::string_view outcome);

  // How many it would have with so many obstacles, counting the time.
  size_t Columns(size_t obstacles) const { return fixed_columns_ + (obstacles * (2 * dimensions_ + 1)) + 2; }
  // Rows times columns, so far.
  size_t values() const { return recording_.times.size() * Columns(obstacles_); }

  // Every episode must have ended, and there must be one. `origin` is such as "a simulation".
  recording::Imported Finish(const std::string& name, const std::string& origin) &&;

 private:
  void AddObstacleColumns();

  size_t states_;
  size_t controls_;
  size_t further_;
  int dimensions_;
  Probe outputs_;
  size_t signals_ = 0;                             // How many columns hold states, controls and outputs.
  std::vector<std::pair<size_t, bool>> measured_;  // Each measurement's column, and whether it uses a control.
  size_t fixed_columns_ = 0;
  size_t obstacles_ = 0;  // That have columns.
  recording::Recording recording_;
  recording::Column outcomes_{.name = "outcome"};
};

}  // namespace understudy::simulation

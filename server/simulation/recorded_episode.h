// Reads back what a Recorder wrote, or as much of it as an imported recording has.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "model/scene.h"
#include "recording/recording.h"
#include "simulation/arbiter.h"
#include "simulation/episode_columns.h"

namespace understudy::simulation {

// A number that the recording lacks is NaN, and a word is empty.
class RecordedEpisode {
 public:
  // The recording has one trial, and must outlive this. It is refused if it lacks one of the plant's states.
  static absl::StatusOr<RecordedEpisode> Of(const recording::Recording& recording, const model::Scene& scene);

  size_t rows() const { return recording_->times.size(); }
  std::string outcome() const { return OutcomeOf(*recording_, {0, rows()}); }
  double InterventionShare() const;  // Of the rows before the last.

  // The time, the state and the obstacles. Valid until the next call.
  Tick At(size_t row);
  double Clearance(size_t row) const { return Number(clearance_, row); }
  // These are of the time from this row to the next.
  std::vector<double> Control(size_t row) const { return Numbers(controls_, row); }
  std::vector<double> Asked(size_t row) const { return Numbers(asked_, row); }
  std::string Reason(size_t row) const { return Word(reason_, row); }
  bool Intervened(size_t row) const;

 private:
  using Columns = std::vector<const recording::Column*>;  // Null for one that is missing.

  static double Number(const recording::Column* column, size_t row);
  static std::vector<double> Numbers(const Columns& columns, size_t row);
  static std::string Word(const recording::Column* column, size_t row);

  const recording::Recording* recording_ = nullptr;
  Columns states_;
  Columns controls_;
  Columns asked_;
  ObstacleColumns obstacle_columns_;
  const recording::Column* clearance_ = nullptr;
  const recording::Column* reason_ = nullptr;
  std::vector<double> state_;
  std::vector<Obstacle> obstacles_;
};

}  // namespace understudy::simulation

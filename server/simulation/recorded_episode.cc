#include "simulation/recorded_episode.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "simulation/recorder.h"

namespace understudy::simulation {

absl::StatusOr<RecordedEpisode> RecordedEpisode::Of(const recording::Recording& recording, const model::Scene& scene) {
  RecordedEpisode episode;
  episode.recording_ = &recording;
  for (const model::Signal& state : scene.plant.states) {
    if (episode.states_.emplace_back(recording.Find(state.name)) != nullptr) continue;
    return BadInput({.file = recording.name},
                    fmt::format("it has no column for '{}', a state of the plant '{}'", state.name, scene.plant.name));
  }
  for (const model::Signal& control : scene.plant.controls) {
    episode.controls_.push_back(recording.Find(control.name));
    episode.asked_.push_back(recording.Find("asked." + control.name));
  }
  episode.obstacle_columns_ = ObstacleColumns(recording, scene.dimensions);
  episode.clearance_ = recording.Find("assist.clearance");
  episode.reason_ = recording.Find("assist.reason");
  return episode;
}

Tick RecordedEpisode::At(size_t row) {
  state_ = Numbers(states_, row);
  obstacles_.clear();
  obstacle_columns_.AppendTo(obstacles_, row);
  return {.time = recording_->times[row], .state = state_, .obstacles = obstacles_};
}

bool RecordedEpisode::Intervened(size_t row) const {
  using enum simulation::Reason;
  return std::ranges::any_of(std::array{kUnsafe, kNoBackup, kNoInput, kDisagreed, kTooClose, kRejected, kNearest},
                             [word = Reason(row)](simulation::Reason reason) { return NameOf(reason) == word; });
}

double RecordedEpisode::InterventionShare() const {
  double share = 0;
  for (size_t row = 0; row + 1 < rows(); ++row) share += Intervened(row) ? 1 : 0;
  return share / static_cast<double>(std::max<size_t>(rows() - 1, 1));
}

double RecordedEpisode::Number(const recording::Column* column, size_t row) {
  return column != nullptr ? column->values[row] : recording::kMissing;
}

std::vector<double> RecordedEpisode::Numbers(const Columns& columns, size_t row) {
  std::vector<double> numbers;
  numbers.reserve(columns.size());
  for (const recording::Column* column : columns) numbers.push_back(Number(column, row));
  return numbers;
}

std::string RecordedEpisode::Word(const recording::Column* column, size_t row) {
  const double index = Number(column, row);
  return index >= 0 && index < static_cast<double>(column->words.size()) ? column->words[static_cast<size_t>(index)]
                                                                         : "";
}

}  // namespace understudy::simulation

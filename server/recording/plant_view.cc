#include "recording/plant_view.h"

#include <fmt/format.h>

namespace understudy::recording {
namespace {

Eigen::Map<const Vector> RowsOf(const std::vector<double>& values, const Trial& trial) {
  return {values.data() + trial.begin, static_cast<Eigen::Index>(trial.rows())};
}

template <class Named>
Signals Gather(const Recording& recording, const Trial& trial, const std::vector<Named>& wanted) {
  Signals signals{.values = Matrix::Constant(trial.rows(), wanted.size(), kMissing),
                  .origins = std::vector(wanted.size(), Origin::kAbsent)};
  for (size_t i = 0; i < wanted.size(); ++i) {
    const Column* column = recording.Find(wanted[i].name);
    if (column == nullptr || RowsOf(column->values, trial).array().isNaN().all()) continue;
    signals.values.col(i) = RowsOf(column->values, trial);
    signals.origins[i] = column->derived ? Origin::kDerived : Origin::kMeasured;
  }
  return signals;
}

}  // namespace

std::vector<PlantTrial> ViewForPlant(std::span<const Recording> recordings, const model::Plant& plant) {
  std::vector<PlantTrial> trials;
  for (const Recording& recording : recordings) {
    for (size_t number = 0; number < recording.trials.size(); ++number) {
      const Trial& trial = recording.trials[number];
      trials.push_back({.name = fmt::format("{}, trial {}", recording.name, number),
                        .times = RowsOf(recording.times, trial),
                        .states = Gather(recording, trial, plant.states),
                        .controls = Gather(recording, trial, plant.controls),
                        .outputs = Gather(recording, trial, plant.outputs)});
    }
  }
  return trials;
}

}  // namespace understudy::recording

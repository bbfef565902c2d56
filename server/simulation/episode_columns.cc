#include "simulation/episode_columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace understudy::simulation {

using recording::Column;

ObstacleColumns::ObstacleColumns(const recording::Recording& recording, int dimensions) {
  for (int number = 0; dimensions > 0 && number < kMaxObstacles; ++number) {
    const std::string prefix = fmt::format("obstacle.{}.", number);
    const auto is_its = [&](const Column& column) { return column.name.starts_with(prefix); };
    if (std::ranges::none_of(recording.columns, is_its)) continue;
    bool whole = true;
    const auto need = [&](const std::string& name) {
      const Column* column = recording.Find(name);
      if (column == nullptr || !column->words.empty()) {
        if (missing_.empty()) missing_ = name;
        whole = false;
      }
      return column;
    };
    Columns columns{.radius = need(prefix + "radius")};
    for (int axis = 0; axis < dimensions; ++axis) {
      columns.at[axis] = need(prefix + "xyz"[axis]);
      columns.velocity[axis] = recording.Find(prefix + "v" + "xyz"[axis]);
    }
    if (whole) all_.push_back(columns);
  }
}

void ObstacleColumns::AppendTo(std::vector<Obstacle>& obstacles, size_t row) const {
  for (const Columns& columns : all_) {
    Obstacle obstacle{.radius = columns.radius->values[row]};
    for (int axis = 0; axis < 3 && columns.at[axis] != nullptr; ++axis) {
      obstacle.at[axis] = columns.at[axis]->values[row];
      const Column* velocity = columns.velocity[axis];
      if (velocity != nullptr && std::isfinite(velocity->values[row])) obstacle.velocity[axis] = velocity->values[row];
    }
    if (std::isfinite(obstacle.radius + obstacle.at[0] + obstacle.at[1] + obstacle.at[2]))
      obstacles.push_back(obstacle);
  }
}

std::string OutcomeOf(const recording::Recording& recording, const recording::Trial& trial) {
  const Column* outcomes = recording.Find("outcome");
  for (size_t row = trial.end; outcomes != nullptr && row-- > trial.begin;) {
    const double value = outcomes->values[row];
    if (std::isnan(value)) continue;
    return outcomes->words.empty() ? fmt::to_string(value) : outcomes->words.at(static_cast<size_t>(value));
  }
  return "";
}

}  // namespace understudy::simulation

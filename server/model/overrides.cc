#include "model/overrides.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/limits.h"
#include "model/scope.h"
#include "model/yaml_file.h"

namespace understudy::model {
namespace {

// Checks all of `values`, then calls set(index among `names`, value) for each.
absl::Status Assign(const NamedValues& values, const std::vector<std::string>& names, const std::string& key,
                    std::string_view kind, const auto& set) {
  for (const auto& [name, value] : values) {
    if (std::ranges::count(names, name) == 0) {
      return BadInput({.key = key}, fmt::format("unknown {} '{}'{}", kind, name, Alternatives(name, names)));
    }
    if (!std::isfinite(value)) return BadInput({.key = key}, fmt::format("'{}' must be a finite number", name));
  }
  for (const auto& [name, value] : values) set(std::ranges::find(names, name) - names.begin(), value);
  return absl::OkStatus();
}

absl::Status CheckCount(const Task& task, size_t starts) {
  const std::string fault = ResultSizeFault(task, starts);
  return fault.empty() ? absl::OkStatus() : BadInput({.key = "starts"}, fault);
}

}  // namespace

absl::Status SetParameters(Plant& plant, const NamedValues& parameters) {
  return Assign(parameters, NamesOf(plant.parameters), "parameters", "parameter",
                [&](auto index, double value) { Override(plant, static_cast<int>(index), value); });
}

absl::Status SetWeights(Task& task, const NamedValues& weights) {
  return Assign(weights, NamesOf(task.costs), "weights", "cost term",
                [&](auto index, double value) { task.costs[index].weight = value; });
}

absl::Status SetStarts(Task& task, std::span<const NamedValues> starts) {
  if (absl::Status status = CheckCount(task, starts.size()); !status.ok()) return status;
  const std::vector<std::string> names = NamesOf(task.plant.states);
  Matrix rows = Matrix::Constant(std::ssize(starts), std::ssize(task.plant.states), NAN);
  for (int row = 0; row < rows.rows(); ++row) {
    absl::Status status = Assign(starts[row], names, fmt::format("starts[{}]", row), "state",
                                 [&](auto column, double value) { rows(row, column) = value; });
    if (!status.ok()) return status;
    CompleteStart(task.plant, RowOf(rows, row));
  }
  return SetStarts(task, std::move(rows));
}

absl::Status SetStarts(Task& task, Matrix starts) {
  if (absl::Status status = CheckCount(task, starts.rows()); !status.ok()) return status;
  const std::vector<Signal>& states = task.plant.states;
  if (starts.cols() != states.size()) {
    return BadInput({.key = "starts"}, fmt::format("has {} columns, but needs one for each state: {}", starts.cols(),
                                                   fmt::join(NamesOf(states), ", ")));
  }
  for (int row = 0; row < starts.rows(); ++row) {
    for (int column = 0; column < starts.cols(); ++column) {
      const std::string fault = RangeFault(states[column], starts(row, column));
      if (!fault.empty()) return BadInput({.key = fmt::format("starts[{}]", row)}, fault);
    }
  }
  task.starts = std::move(starts);
  return absl::OkStatus();
}

Vector InitialState(const Plant& plant) {
  Vector state(plant.states.size());
  for (int i = 0; i < state.size(); ++i) state[i] = plant.states[i].initial.value();
  return state;
}

void CompleteStart(const Plant& plant, std::span<double> start) {
  for (size_t i = 0; i < start.size(); ++i) {
    const Signal& state = plant.states[i];
    if (std::isnan(start[i])) start[i] = state.starts_as < 0 ? state.initial.value() : start[state.starts_as];
  }
}

std::string ResultSizeFault(const Task& task, size_t starts) {
  if (starts < 1 || starts > kMaxStarts)
    return fmt::format("a task has from 1 to {} starts, not {}", kMaxStarts, starts);
  const Plant& plant = task.plant;
  const size_t columns = plant.states.size() + (plant.states.size() + 1) * plant.controls.size() + plant.outputs.size();
  if (starts * (task.steps + 1) * columns <= kMaxResultNumbers) return "";
  return fmt::format(
      "the result, {} starts by {} times by {} states, controls, outputs and gains, is over the limit of {} numbers; "
      "use fewer starts or steps",
      starts, task.steps + 1, columns, kMaxResultNumbers);
}

}  // namespace understudy::model

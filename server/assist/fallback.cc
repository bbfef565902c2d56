#include "assist/fallback.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace understudy::assist {

FallbackWriter::FallbackWriter(const Safeguard& guard, Lookahead& lookahead)
    : guard_(guard),
      lookahead_(lookahead),
      path_(guard.most_steps + 1, guard.world().rest_state().size()),
      turns_(guard.world().family().axes.size()) {
  const size_t n = path_.cols();
  const size_t m = guard.world().rest_control().size();
  FeedbackTable& table = fallback_.table;
  table.times.reserve(kMaxFallbackRows);
  table.states.reserve(kMaxFallbackRows * n);
  table.controls.reserve(kMaxFallbackRows * m);
  table.gains.reserve(kMaxFallbackRows * m * n);
}

const Fallback& FallbackWriter::Write(std::span<const double> held, const Lookahead::Mark& mark, const Backup& backup) {
  lookahead_.Begin(mark, std::array{&backup});
  int steps = 0;
  for (;; ++steps) {
    for (int i = 0; i < path_.cols(); ++i) path_(steps, i) = lookahead_.Result(Run::kState + i, 0);
    if (steps > 0 && !path_.row(steps).allFinite()) {
      --steps;
      break;
    }
    if (steps == guard_.most_steps || !lookahead_.Any(Run::kMoving)) break;
    lookahead_.Step();
  }

  FeedbackTable& table = fallback_.table;
  for (auto* values : {&table.times, &table.states, &table.controls, &table.gains}) values->clear();
  if (!held.empty()) {
    table.times.push_back(0);
    table.states.resize(path_.cols());
    table.controls.assign(held.begin(), held.end());
    table.gains.resize(held.size() * path_.cols());
  }
  const double begins = mark.at(Run::kTime, 0);
  const double length = steps * guard_.step;
  const double pushes = std::clamp(backup.duration, 0.0, length);
  // The rows between the held one and the last are shared between the push and the stop.
  const int rows = kMaxFallbackRows - 2;
  const int push_rows =
      pushes == 0 ? 0 : std::clamp(static_cast<int>(std::lround(rows * pushes / length)), 1, rows - 1);
  for (int row = 0; row < rows && steps > 0; ++row) {
    const bool pushing = row < push_rows;
    const double width = pushing ? pushes / push_rows : (length - pushes) / (rows - push_rows);
    const double from = pushing ? row * width : pushes + ((row - push_rows) * width);
    if (width > 0) AddRow(begins + from, from + (width / 2), backup, pushing ? 1 : 0);
  }
  fallback_.path = {path_.data(), static_cast<size_t>((steps + 1) * path_.cols())};
  fallback_.rest_time = begins + length;
  AddRow(fallback_.rest_time, length, backup, 0);
  return fallback_;
}

// About the trim of the pose that the path has after `elapsed`.
void FallbackWriter::AddRow(double time, double elapsed, const Backup& backup, double pushing) {
  const simulation::RestFamily& family = guard_.world().family();
  FeedbackTable& table = fallback_.table;
  const auto grow = [](std::vector<double>& values, Eigen::Index count) {
    values.resize(values.size() + count);
    return &*(values.end() - count);
  };
  const Eigen::Index n = path_.cols();
  const Eigen::Index m = backup.push.size();
  auto state = Vector::Map(grow(table.states, n), n);
  auto control = Vector::Map(grow(table.controls, m), m);
  auto gain = Matrix::Map(grow(table.gains, m * n), m, n);
  table.times.push_back(time);

  const double place = elapsed / guard_.step;
  const auto before = static_cast<int>(place + 1e-9);
  state = path_.row(before);
  if (place > before + 1e-9) state += (place - before) * (path_.row(before + 1) - path_.row(before)).transpose();
  const size_t cell = family.Locate(state.data(), 1, turns_);
  const simulation::Trim& trim = family.cells[cell];
  const simulation::Regulator& regulator = guard_.cells[cell].regulator;
  control = trim.control + pushing * backup.push;
  // No smooth feedback holds a pose with more coordinates than there are controls, such as a wheelchair's.
  gain = std::ssize(family.pose) > m ? regulator.stop : regulator.gain;
  for (const int i : family.motion) state[i] = trim.state[i];
  for (int column = 0, axis = 0; column < family.pose.size(); ++column) {
    const int i = family.pose[column];
    if (axis == family.axes.size() || family.axes[axis].state != i) continue;
    const double shift = state[i] - trim.state[i] - turns_[axis++];
    const auto slopes = trim.slopes.col(column);
    state += shift * slopes.head(n);
    control += shift * slopes.tail(m);
    gain.col(i) += slopes.tail(m) - regulator.stop.lazyProduct(slopes.head(n));
  }
}

}  // namespace understudy::assist

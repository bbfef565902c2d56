#include "assist/fallback.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace understudy::assist {
namespace {

constexpr double kLeastDuration = 1e-3;  // Steps, of a push or a stop that gets rows.

}  // namespace

FallbackWriter::FallbackWriter(const Safeguard& guard, Lookahead& lookahead)
    : guard_(guard),
      lookahead_(lookahead),
      path_(guard.most_steps + 1, guard.world().rest_state().size()),
      controls_(guard.most_steps, guard.world().rest_control().size()),
      turns_(guard.world().family().axes.size()) {
  const size_t n = path_.cols();
  const size_t m = guard.world().rest_control().size();
  execution::FeedbackTable& table = fallback_.table;
  // A reference that moved in jumps would pull the plant on and back by turns, and saturate its controls.
  table.interpolated = true;
  table.times.reserve(kMaxFallbackRows);
  table.states.reserve(kMaxFallbackRows * n);
  table.controls.reserve(kMaxFallbackRows * m);
  table.gains.reserve(kMaxFallbackRows * m * n);
}

const Fallback& FallbackWriter::Write(std::span<const double> held, const Lookahead::Mark& mark, const Backup& backup,
                                      double authority, std::span<const double> rates) {
  lookahead_.Begin(mark, std::array{&backup}, authority);
  int steps = 0;
  for (;; ++steps) {
    for (int i = 0; i < path_.cols(); ++i) path_(steps, i) = lookahead_.Result(Run::kState + i, 0);
    if (steps > 0 && !path_.row(steps).allFinite()) {
      --steps;
      break;
    }
    if (steps == guard_.most_steps || !lookahead_.Any(Run::kMoving)) break;
    lookahead_.Glide();
    for (int j = 0; j < controls_.cols(); ++j) {
      controls_(steps, j) = lookahead_.Result(Run::kState + static_cast<int>(path_.cols()) + j, 0);
    }
  }

  execution::FeedbackTable& table = fallback_.table;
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
  // They are closer together where each begins, since that is where the motion changes most.
  const auto add_rows = [&](int count, double from, double duration) {
    double reached = 0;
    for (int row = 1; row <= count && duration > kLeastDuration * guard_.step; ++row) {
      const double share = 1.0 * row / count;
      const double until = duration * share * (1 + share) / 2;
      AddMovingRow(begins + from + reached, from + reached, until - reached);
      reached = until;
    }
  };
  add_rows(push_rows, 0, pushes);
  add_rows(rows - push_rows, pushes, length - pushes);
  fallback_.path = {path_.data(), static_cast<size_t>((steps + 1) * path_.cols())};
  fallback_.rates = rates;
  fallback_.rest_time = begins + length;
  AddRestingRow(fallback_.rest_time, length);
  return fallback_;
}

FallbackWriter::Row FallbackWriter::AddRow(double time, double elapsed) {
  execution::FeedbackTable& table = fallback_.table;
  const auto grow = [](std::vector<double>& values, Eigen::Index count) {
    values.resize(values.size() + count);
    return &*(values.end() - count);
  };
  const Eigen::Index n = path_.cols();
  const Eigen::Index m = controls_.cols();
  table.times.push_back(time);
  Row row{{grow(table.states, n), n}, {grow(table.controls, m), m}, {grow(table.gains, m * n), m, n}};
  const double place = elapsed / guard_.step;
  const auto before = static_cast<int>(place + 1e-9);
  row.state = path_.row(before);
  if (place > before + 1e-9) row.state += (place - before) * (path_.row(before + 1) - path_.row(before)).transpose();
  return row;
}

const Matrix& FallbackWriter::GainOf(size_t cell) const {
  const simulation::Regulator& regulator = guard_.cells[cell].regulator;
  // No smooth feedback holds a pose with more coordinates than there are controls, such as a wheelchair's.
  return std::ssize(guard_.world().family().pose) > controls_.cols() ? regulator.stop : regulator.gain;
}

void FallbackWriter::AddMovingRow(double time, double from, double width) {
  Row row = AddRow(time, from);
  const double first = from / guard_.step;
  const double last = (from + width) / guard_.step;
  for (auto step = static_cast<int>(first); step < last - 1e-9; ++step) {
    const double share = (std::min(step + 1.0, last) - std::max<double>(step, first)) / (last - first);
    row.control += share * controls_.row(step).transpose();
  }
  row.gain = GainOf(guard_.world().family().Locate(&path_(std::lround((first + last) / 2), 0), 1, turns_));
}

// About the trim of the pose at which the path ends.
void FallbackWriter::AddRestingRow(double time, double elapsed) {
  const simulation::RestFamily& family = guard_.world().family();
  auto [state, control, gain] = AddRow(time, elapsed);
  const size_t cell = family.Locate(state.data(), 1, turns_);
  const simulation::Trim& trim = family.cells[cell];
  control = trim.control;
  gain = GainOf(cell);
  for (const int i : family.motion) state[i] = trim.state[i];
  for (int column = 0, axis = 0; column < family.pose.size(); ++column) {
    const int i = family.pose[column];
    if (axis == family.axes.size() || family.axes[axis].state != i) continue;
    const double shift = state[i] - trim.state[i] - turns_[axis++];
    const auto slopes = trim.slopes.col(column);
    state += shift * slopes.head(state.size());
    control += shift * slopes.tail(control.size());
    gain.col(i) +=
        slopes.tail(control.size()) - guard_.cells[cell].regulator.stop.lazyProduct(slopes.head(state.size()));
  }
}

}  // namespace understudy::assist

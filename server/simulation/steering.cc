#include "simulation/steering.h"

#include <algorithm>

namespace understudy::simulation {

Steering::Steering(const World& world)
    : world_(world), regulators_(world.family().cells.size()), turns_(world.family().axes.size()) {}

void Steering::Locate(std::span<const double> state) {
  const RestFamily& family = world_.family();
  state_ = Vector::Map(state.data(), std::ssize(state));
  cell_ = family.Locate(state.data(), 1, turns_);
  if (regulators_[cell_]) return;
  regulators_[cell_].emplace(family, family.cells[cell_], world_.natural_time(), 1 / world_.scene().rate);
}

std::span<const double> Steering::Control(const Vector& push) {
  const RestFamily& family = world_.family();
  const Trim& trim = family.cells[cell_];
  from_trim_ = state_ - trim.state;
  for (size_t i = 0; i < turns_.size(); ++i) from_trim_[family.axes[i].state] -= turns_[i];
  control_ = trim.control + push;
  for (int i = 0; i < family.pose.size(); ++i) {
    const double shift = from_trim_[family.pose[i]];
    control_ += shift * trim.slopes.col(i).tail(control_.size());
    from_trim_ -= shift * trim.slopes.col(i).head(state_.size());
  }
  control_ += regulator().stop.lazyProduct(from_trim_);
  return Clipped(control_);
}

std::span<const double> Steering::Clipped(const Vector& control) {
  control_ = control;
  for (int j = 0; j < control_.size(); ++j) {
    const model::Signal& signal = world_.scene().plant.controls[j];
    control_[j] = std::clamp(control_[j], signal.min, signal.max);
  }
  return {control_.data(), static_cast<size_t>(control_.size())};
}

}  // namespace understudy::simulation

#include "simulation/steering.h"

#include <algorithm>

namespace understudy::simulation {

Steering::Steering(const World& world, double time_scale)
    : world_(world),
      time_scale_(time_scale),
      laws_(world.family().cells.size()),
      turns_(world.family().axes.size()),
      state_(world.rest_state()),
      control_(world.rest_control().size()) {}

void Steering::Locate(const double* state, int stride) {
  for (Eigen::Index i = 0; i < state_.size(); ++i) state_[i] = state[i * stride];
  cell_ = world_.family().Locate(state, stride, turns_);
  if (!laws_[cell_]) laws_[cell_] = MakeLaw(world_.family().cells[cell_]);
}

Steering::Law Steering::MakeLaw(const Trim& trim) const {
  const RestFamily& family = world_.family();
  Law law{Regulator(family, trim, time_scale_, 1 / world_.scene().rate)};
  const Matrix& stop = law.regulator.stop;
  law.gain = stop;
  for (int i = 0; i < family.pose.size(); ++i) {
    law.gain.col(family.pose[i]) =
        trim.slopes.col(i).tail(stop.rows()) - stop.lazyProduct(trim.slopes.col(i).head(stop.cols()));
  }
  law.offset = trim.control - law.gain.lazyProduct(trim.state);
  return law;
}

std::span<const double> Steering::Control(const double* push) {
  const Law& law = *laws_[cell_];
  for (int j = 0; j < control_.size(); ++j) {
    double sum = law.offset[j] + push[j];
    for (int i = 0; i < state_.size(); ++i) sum += law.gain(j, i) * state_[i];
    for (size_t i = 0; i < turns_.size(); ++i) sum -= law.gain(j, world_.family().axes[i].state) * turns_[i];
    control_[j] = sum;
  }
  return Clip();
}

std::span<const double> Steering::Clipped(const Vector& control) {
  std::ranges::copy(control, control_.begin());
  return Clip();
}

std::span<const double> Steering::Clip() {
  for (int j = 0; j < control_.size(); ++j) {
    const model::Signal& signal = world_.scene().plant.controls[j];
    control_[j] = std::clamp(control_[j], signal.min, signal.max);
  }
  return control_;
}

}  // namespace understudy::simulation

#include "simulation/gamepad.h"

#include <algorithm>
#include <cmath>

#include "symbolic/traverse.h"

namespace understudy::simulation {
namespace {

constexpr size_t kStickAxes = 4;  // The triggers follow them.

// Forward comes first, as a first control is most often a thrust. A control by itself most often pushes sideways.
std::vector<size_t> DefaultAxes(size_t controls) {
  std::vector<size_t> axes = {1, 0, 3, 2};
  axes.resize(std::min(controls, kStickAxes));
  if (controls == 1) axes[0] = 0;
  return axes;
}

symbolic::Exprs ValuesOf(const model::Inputs& inputs) {
  symbolic::Exprs values;
  for (const model::Formula& control : inputs.controls) values.push_back(control.value);
  return values;
}

}  // namespace

std::array<std::vector<size_t>, model::kAxisNames.size()> ControlsByAxis(const model::Scene& scene) {
  std::array<std::vector<size_t>, model::kAxisNames.size()> moved;
  if (!scene.inputs) {
    size_t control = 0;
    for (const size_t axis : DefaultAxes(scene.plant.controls.size())) moved[axis] = {control++};
    return moved;
  }
  for (size_t axis = 0; axis < moved.size(); ++axis) {
    const std::vector<bool> uses = symbolic::DependsOn(ValuesOf(*scene.inputs), {&scene.inputs->axes[axis], 1});
    for (size_t control = 0; control < uses.size(); ++control) {
      if (uses[control]) moved[axis].push_back(control);
    }
  }
  return moved;
}

Gamepad::Gamepad(const World& world) : world_(world) {
  const model::Scene& scene = world.scene();
  if (!scene.inputs) return;
  symbolic::Exprs arguments = scene.inputs->axes;
  arguments.push_back(scene.plant.time);
  for (const model::Signal& state : scene.plant.states) arguments.push_back(state.symbol);
  for (const model::Parameter& parameter : scene.plant.parameters) arguments.push_back(parameter.symbol);
  inputs_.emplace(arguments, ValuesOf(*scene.inputs));
}

void Gamepad::Hold(std::span<const double> axes) {
  for (size_t i = 0; i < axes_.size(); ++i) {
    axes_[i] = i < axes.size() ? std::clamp(axes[i], i < kStickAxes ? -1.0 : 0.0, 1.0) : 0;
  }
}

std::span<const double> Gamepad::Fly(const Tick& tick) {
  const model::Scene& scene = world_.scene();
  const std::vector<model::Signal>& signals = scene.plant.controls;
  const double* rest = world_.rest_control().data();
  const double dead_zone = scene.inputs ? scene.inputs->dead_zone : model::kDefaultDeadZone;
  std::vector<double> arguments;
  for (const double axis : axes_) arguments.push_back(std::abs(axis) < dead_zone ? 0 : axis);

  if (inputs_) {
    arguments.push_back(tick.time);
    arguments.insert(arguments.end(), tick.state.begin(), tick.state.end());
    for (const model::Parameter& parameter : scene.plant.parameters) arguments.push_back(parameter.value);
    control_ = (*inputs_)(arguments);
  } else {
    control_.assign(rest, rest + signals.size());
    size_t i = 0;
    for (const size_t axis : DefaultAxes(signals.size())) {
      const double travel = arguments[axis] > 0 ? signals[i].max - rest[i] : rest[i] - signals[i].min;
      control_[i] += arguments[axis] * (std::isfinite(travel) ? travel : world_.family().half_ranges.data()[i]);
      ++i;
    }
  }
  for (size_t i = 0; i < signals.size(); ++i) {
    control_[i] = std::isfinite(control_[i]) ? std::clamp(control_[i], signals[i].min, signals[i].max) : rest[i];
  }
  return control_;
}

}  // namespace understudy::simulation

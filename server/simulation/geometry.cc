#include "simulation/geometry.h"

#include <cmath>

namespace understudy::simulation {
namespace {

// The margin for one of the plant's limits, as a share of the state's range.
constexpr double kLimitShare = 0.04;
constexpr double kFar = 1e30;

// Where there is only one limit, twice its distance from the middle of the starts stands for the range.
double RangeOf(const model::Signal& state, const model::Draw& start) {
  if (std::isfinite(state.max - state.min)) return planning::Range(state);
  const double middle = start.base.value() + (start.width / 2);
  const double distance = std::min(middle - state.min, state.max - middle);
  return distance > 0 ? 2 * distance : 1;
}

}  // namespace

model::Task AsTask(const model::Scene& scene) {
  model::Task task{.file = scene.file,
                   .plant = scene.plant,
                   .duration = 1 / scene.rate,
                   .steps = 1,
                   .integrator = model::Integrator::kRk4,
                   .constraints = scene.limits};
  const auto add = [&](Expr value) { task.constraints.push_back({.value = value}); };
  for (const model::BodyPart& part : scene.body) {
    std::ranges::for_each(part.at, add);
    add(part.radius);
  }
  for (const model::Draw& start : scene.start) add(start.base.value() + (start.width / 2));
  add(scene.goal ? scene.goal->value : 0);
  for (const double number : {scene.margin, 1.0 * scene.dimensions, static_cast<double>(scene.body.size())})
    add(number);
  return task;
}

Geometry::Geometry(const model::Scene& scene, const planning::Equations& eq, const Exprs& state, Expr time)
    : limits(eq.At(scene.limits, state, eq.u, time)) {
  for (size_t i = 0; i < state.size(); ++i) {
    const model::Signal& signal = scene.plant.states[i];
    const double scale = scene.margin / (kLimitShare * RangeOf(signal, scene.start[i]));
    if (std::isfinite(signal.min)) limits.push_back(scale * (state[i] - signal.min));
    if (std::isfinite(signal.max)) limits.push_back(scale * (signal.max - state[i]));
  }
  for (const model::BodyPart& part : scene.body) {
    for (const Expr& coordinate : eq.At(part.at, state, eq.u, time)) centres.push_back(coordinate);
  }
}

// A limit that is NaN counts as broken.
Expr Geometry::LeastLimit() const {
  Expr least = kFar;
  for (const Expr& limit : limits) least = Min(least, Max(limit, -kFar));
  return least;
}

}  // namespace understudy::simulation

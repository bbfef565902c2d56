#include "wire/koopman.h"

#include "wire/common.h"

namespace understudy::wire {

koopman::Options FromWire(const v1::KoopmanRequest& request) {
  koopman::Options options{.name = request.name(),
                           .angles = {request.angles().begin(), request.angles().end()},
                           .basis = {request.basis().begin(), request.basis().end()}};
  if (request.has_hold_out()) options.hold_out = request.hold_out();
  if (request.has_horizon()) options.horizon = request.horizon();
  return options;
}

v1::KoopmanResult ToWire(const koopman::Model& model, const model::Plant& plant) {
  v1::KoopmanResult result;
  result.set_text(model.file.text);
  for (int i = 0; i < plant.states.size(); ++i) {
    v1::KoopmanResult::State& state = *result.add_states();
    state.set_name(plant.states[i].name);
    state.set_unit(plant.states[i].unit);
    state.set_equation(model.equations[i]);
    state.set_noise(model.noise[i]);
    state.set_error(model.forecast.errors[i]);
    state.set_change(model.forecast.changes[i]);
  }
  result.set_held_out(model.held_out);
  result.set_horizon(model.forecast.seconds);
  result.set_candidates(model.candidates);
  result.set_steps(model.steps);
  result.set_outliers(model.outliers);
  result.mutable_idle_controls()->Add(model.idle_controls.begin(), model.idle_controls.end());
  *result.mutable_times() = ToWire(Matrix(model.forecast.shown.times));
  *result.mutable_measured() = ToWire(model.forecast.shown.points);
  *result.mutable_simulated() = ToWire(model.forecast.simulated);
  return result;
}

}  // namespace understudy::wire

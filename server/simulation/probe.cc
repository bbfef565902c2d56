#include "simulation/probe.h"

#include <algorithm>
#include <limits>

namespace understudy::simulation {
namespace {

symbolic::Exprs Arguments(const model::Plant& plant) {
  symbolic::Exprs arguments = {plant.time};
  for (const model::Signal& state : plant.states) arguments.push_back(state.symbol);
  for (const model::Signal& control : plant.controls) arguments.push_back(control.symbol);
  for (const model::Parameter& parameter : plant.parameters) arguments.push_back(parameter.symbol);
  return arguments;
}

}  // namespace

Probe::Probe(const model::Plant& plant, const symbolic::Exprs& expressions)
    : states_(plant.states.size()),
      controls_(plant.controls.size()),
      blank_(1 + states_ + controls_, std::numeric_limits<double>::quiet_NaN()),
      tape_(Arguments(plant), expressions) {
  for (const model::Parameter& parameter : plant.parameters) blank_.push_back(parameter.value);
}

std::vector<double> Probe::operator()(double time, std::span<const double> state,
                                      std::span<const double> control) const {
  std::vector<double> arguments = blank_;
  arguments[0] = time;
  if (state.size() == states_) std::ranges::copy(state, arguments.data() + 1);
  if (control.size() == controls_) std::ranges::copy(control, arguments.data() + 1 + states_);
  return tape_(arguments);
}

}  // namespace understudy::simulation

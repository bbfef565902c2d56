#include "wire/identification.h"

#include "wire/common.h"

namespace understudy::wire {
namespace {

using identification::Standing;
using Parameter = v1::IdentifyResult::Parameter;

static_assert(static_cast<int>(Standing::kTied) == Parameter::TIED && Parameter::TIED == Parameter::Standing_MAX);

model::Integrator FromWire(v1::Integrator integrator) {
  return integrator == v1::EULER ? model::Integrator::kEuler : model::Integrator::kRk4;
}

void Fill(const identification::Prediction& prediction, v1::IdentifyResult::Prediction& message) {
  constexpr size_t kLongestName = 1000;
  message.set_trial(Abridged(prediction.trial, kLongestName));
  message.set_seconds(prediction.horizon);
  message.mutable_errors()->Add(prediction.errors.begin(), prediction.errors.end());
  if (prediction.times.size() == 0) return;
  *message.mutable_times() = ToWire(Matrix(prediction.times));
  *message.mutable_measured() = ToWire(prediction.measured);
  *message.mutable_simulated() = ToWire(prediction.simulated);
}

identification::Prediction FromWire(const v1::IdentifyResult::Prediction& message) {
  const auto matrix = [](const v1::Matrix& values) { return wire::FromWire(values, "").value_or(Matrix()); };
  return {.trial = message.trial(),
          .horizon = message.seconds(),
          .errors = Eigen::Map<const Vector>(message.errors().data(), message.errors_size()),
          .times = matrix(message.times()).reshaped(),
          .measured = matrix(message.measured()),
          .simulated = matrix(message.simulated())};
}

}  // namespace

identification::Options FromWire(const v1::IdentifyRequest& request) {
  identification::Options options{.fit = {request.fit().begin(), request.fit().end()},
                                  .measured = {request.measured().begin(), request.measured().end()},
                                  .values = {request.values().begin(), request.values().end()}};
  for (const auto& [name, message] : request.bounds()) {
    identification::Bounds& bounds = options.bounds[name];
    if (message.has_min()) bounds.min = message.min();
    if (message.has_max()) bounds.max = message.max();
  }
  if (request.integrator() != v1::INTEGRATOR_UNSPECIFIED) options.integrator = FromWire(request.integrator());
  if (request.has_hold_out()) options.hold_out = request.hold_out();
  return options;
}

v1::IdentifyResult ToWire(const identification::Identification& identification) {
  v1::IdentifyResult result;
  for (const identification::FittedParameter& parameter : identification.parameters) {
    (*result.mutable_parameters())[parameter.name] = parameter.value;
    (*result.mutable_standard_errors())[parameter.name] = parameter.standard_error;
    Parameter& message = *result.add_fitted();
    message.set_name(parameter.name);
    message.set_start(parameter.start);
    message.set_standing(static_cast<Parameter::Standing>(parameter.standing));
  }
  for (const identification::Ambiguity& ambiguity : identification.ambiguities) {
    v1::IdentifyResult::Ambiguity& message = *result.add_ambiguities();
    message.set_measure(ambiguity.measure);
    message.mutable_with()->Add(ambiguity.with.begin(), ambiguity.with.end());
    message.mutable_changes()->Add(ambiguity.changes.begin(), ambiguity.changes.end());
    message.set_held(ambiguity.held);
  }
  for (const model::Doubt& doubt : identification.plant.uncertainty) {
    auto& values = *result.add_uncertainty()->mutable_values();
    for (const auto& [index, value] : doubt.values) values[identification.plant.parameters[index].name] = value;
  }
  for (int c = 0; c < identification.channels.size(); ++c) {
    v1::IdentifyResult::Channel& message = *result.add_channels();
    message.set_name(identification.channels[c].name);
    message.set_unit(identification.channels[c].unit);
    message.set_spread(identification.channels[c].spread);
    message.set_noise(identification.noise[c]);
  }
  for (const identification::Prediction& prediction : identification.predictions) {
    Fill(prediction, *result.add_predictions());
  }
  result.set_converged(identification.converged);
  result.set_examined_all(identification.examined_all);
  result.set_integrator(identification.integrator == model::Integrator::kEuler ? v1::EULER : v1::RK4);
  result.set_substeps(identification.substeps);
  result.set_trials(identification.trials);
  result.set_segments(identification.segments);
  result.set_segment_seconds(identification.segment_seconds);
  result.set_held_out(identification.held_out);
  return result;
}

identification::Identification FromWire(const v1::IdentifyResult& result) {
  identification::Identification identification{.converged = result.converged(),
                                                .examined_all = result.examined_all(),
                                                .noise = Vector(result.channels_size()),
                                                .integrator = FromWire(result.integrator()),
                                                .substeps = result.substeps(),
                                                .trials = result.trials(),
                                                .segments = result.segments(),
                                                .segment_seconds = result.segment_seconds(),
                                                .held_out = result.held_out()};
  for (const Parameter& parameter : result.fitted()) {
    identification.parameters.push_back({parameter.name(), parameter.start(), result.parameters().at(parameter.name()),
                                         result.standard_errors().at(parameter.name()),
                                         static_cast<Standing>(parameter.standing())});
  }
  for (const v1::IdentifyResult::Ambiguity& ambiguity : result.ambiguities()) {
    identification.ambiguities.push_back({ambiguity.measure(),
                                          {ambiguity.with().begin(), ambiguity.with().end()},
                                          {ambiguity.changes().begin(), ambiguity.changes().end()},
                                          ambiguity.held()});
  }
  for (const v1::IdentifyResult::Channel& channel : result.channels()) {
    identification.noise[std::ssize(identification.channels)] = channel.noise();
    identification.channels.push_back({.name = channel.name(), .unit = channel.unit(), .spread = channel.spread()});
  }
  for (const auto& prediction : result.predictions()) identification.predictions.push_back(FromWire(prediction));
  return identification;
}

}  // namespace understudy::wire

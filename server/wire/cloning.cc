#include "wire/cloning.h"

#include <fmt/format.h>

#include "report/table.h"
#include "wire/common.h"
#include "wire/plant.h"
#include "wire/stored.h"

namespace understudy::wire {
namespace {

void Assign(const Vector& values, google::protobuf::RepeatedField<double>* field) {
  field->Assign(values.begin(), values.end());
}

v1::Network NetworkToWire(const cloning::Network& network) {
  v1::Network message;
  Assign(network.input_mean, message.mutable_input_mean());
  Assign(network.input_scale, message.mutable_input_scale());
  for (const cloning::Network::Layer& layer : network.layers) {
    v1::Network::Layer& added = *message.add_layers();
    *added.mutable_weights() = ToWire(layer.weights);
    Assign(layer.biases, added.mutable_biases());
  }
  Assign(network.output_mean, message.mutable_output_mean());
  Assign(network.output_scale, message.mutable_output_scale());
  return message;
}

std::string Listed(const google::protobuf::RepeatedPtrField<v1::Column>& columns) {
  std::vector<std::string> names;
  for (const v1::Column& column : columns) names.push_back(report::WithUnit(column.name(), column.unit()));
  return fmt::to_string(fmt::join(names, ", "));
}

}  // namespace

cloning::Options FromWire(const v1::CloneOptions& message) {
  cloning::Options options{.supervised = message.supervised(), .plain = message.plain(), .seed = message.seed()};
  if (!message.hidden().empty()) options.hidden.assign(message.hidden().begin(), message.hidden().end());
  if (message.has_obstacles()) options.obstacles = message.obstacles();
  if (message.has_hold_out()) options.hold_out = message.hold_out();
  if (message.has_epochs()) options.epochs = message.epochs();
  if (message.has_rounds()) options.rounds = message.rounds();
  if (message.has_episodes()) options.episodes = message.episodes();
  return options;
}

void Complete(v1::CloneOptions& message) {
  const cloning::Options options = FromWire(message);
  message.mutable_hidden()->Assign(options.hidden.begin(), options.hidden.end());
  message.set_hold_out(options.hold_out);
  message.set_epochs(options.epochs);
  if (options.supervised) message.set_rounds(options.rounds);
  message.set_episodes(options.episodes);
}

v1::Policy::Score ToWire(const cloning::Score& score) {
  v1::Policy::Score message;
  message.set_episodes(score.episodes);
  message.set_success(score.success);
  message.set_crash(score.crash);
  message.set_timeout(score.timeout);
  message.set_changed(score.changed);
  return message;
}

v1::Policy ToWire(const cloning::Policy& policy, const v1::CloneRequest& request, const model::Scene& scene) {
  v1::Policy message;
  message.set_name(request.name());
  message.set_scene(scene.name);
  message.set_scene_revision(request.scene().revision());
  message.set_plant(scene.plant.name);
  message.set_plant_revision(request.scene().plant().revision());
  for (const v1::RecordingChoice& input : request.recordings().inputs()) {
    v1::Policy::Origin& origin = *message.add_origins();
    origin.set_name(input.name());
    if (input.upload().empty()) origin.set_recording(input.pinned_id());
  }
  *message.mutable_options() = request.options();
  message.mutable_options()->set_obstacles(policy.senses.obstacles);
  *message.mutable_states() = Columns(scene.plant.states);
  *message.mutable_controls() = Columns(scene.plant.controls);
  for (const std::string& name : InputNames(policy.senses, scene.plant)) message.add_inputs(name);
  message.mutable_angles()->Assign(policy.senses.angles.begin(), policy.senses.angles.end());
  message.set_dimensions(policy.senses.dimensions);
  message.set_reach(policy.senses.reach);
  *message.mutable_network() = NetworkToWire(policy.network);
  return message;
}

cloning::Policy FromWire(const v1::Policy& message) {
  const v1::Network& network = message.network();
  cloning::Policy policy{.senses = {.angles = {message.angles().begin(), message.angles().end()},
                                    .obstacles = message.options().obstacles(),
                                    .dimensions = message.dimensions(),
                                    .reach = message.reach()},
                         .network = {.input_mean = Stored(network.input_mean()),
                                     .input_scale = Stored(network.input_scale()),
                                     .output_mean = Stored(network.output_mean()),
                                     .output_scale = Stored(network.output_scale())}};
  for (const v1::Network::Layer& layer : network.layers()) {
    policy.network.layers.push_back({Stored(layer.weights()), Stored(layer.biases())});
  }
  return policy;
}

absl::Status CheckFit(const v1::Policy& policy, const model::Scene& scene) {
  const auto refuse = [&](std::string_view what, const auto& trained, const auto& given) {
    return BadInput({.key = "policy"}, fmt::format("'{}' was trained on {} with the {} {}, but {} has {}",
                                                   policy.name(), policy.scene(), what, trained, scene.name, given));
  };
  const auto states = Columns(scene.plant.states);
  const auto controls = Columns(scene.plant.controls);
  if (policy.states_size() != states.size() || Listed(policy.states()) != Listed(states)) {
    return refuse("states", Listed(policy.states()), Listed(states));
  }
  if (policy.controls_size() != controls.size() || Listed(policy.controls()) != Listed(controls)) {
    return refuse("controls", Listed(policy.controls()), Listed(controls));
  }
  if (policy.options().obstacles() > 0 && scene.dimensions > 0 && policy.dimensions() != scene.dimensions) {
    return refuse("obstacles' dimensions", policy.dimensions(), scene.dimensions);
  }
  return absl::OkStatus();
}

std::string FullName(const v1::Policy& policy) { return fmt::format("{}@{}", policy.name(), policy.revision()); }

}  // namespace understudy::wire

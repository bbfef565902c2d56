#include "wire/trials.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/limits.h"
#include "model/yaml_file.h"
#include "simulation/recorder.h"
#include "wire/plant.h"

namespace understudy::wire {
namespace {

constexpr int kMostEpisodes = 1'000'000;

// `names` are in the order of the enumeration, whose first value is the default.
template <class Enum>
absl::StatusOr<Enum> Choose(const std::string& key, const std::string& name, const std::vector<std::string>& names) {
  const auto found = name.empty() ? names.begin() : std::ranges::find(names, name);
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  return BadInput({.key = key}, fmt::format("unknown value '{}'{}", name, model::Alternatives(name, names)));
}

absl::Status CheckRange(const std::string& key, double value, double low, double high, std::string_view meaning = "") {
  if (value >= low && value <= high) return absl::OkStatus();
  return BadInput({.key = key}, fmt::format("must be from {} to {}{}, not {}", low, high, meaning, value));
}

}  // namespace

absl::StatusOr<Assistance> AssistanceOf(const v1::TrialsOptions& options) {
  const auto method = Choose<assist::Method>("assist", options.assist(), {"filter", "none", "mda"});
  if (!method.ok()) return method.status();
  const auto autonomy = Choose<assist::AutonomyKind>("autonomy", options.autonomy(), {"sac", "ilqg"});
  if (!autonomy.ok()) return autonomy.status();
  if (*method != assist::Method::kMda && (options.has_epsilon() || !options.autonomy().empty())) {
    return BadInput({.key = options.has_epsilon() ? "epsilon" : "autonomy"}, "only the method 'mda' has one");
  }
  Assistance assistance{*method, {.autonomy = *autonomy}};
  if (options.has_epsilon()) assistance.options.epsilon = options.epsilon();
  if (absl::Status status = assist::CheckOptions(assistance.options); !status.ok()) return status;
  return assistance;
}

absl::StatusOr<Assistance> Complete(v1::TrialsOptions& options, const model::Scene& scene) {
  for (std::string* name : {options.mutable_assist(), options.mutable_autonomy()}) {
    absl::AsciiStrToLower(name);
  }
  if (options.assist().empty()) options.set_assist("filter");
  if (!options.has_delay()) options.set_delay(scene.delay);
  if (!options.has_model_error()) options.set_model_error(scene.model_error);
  absl::Status status = CheckRange("episodes", options.episodes(), 1, kMostEpisodes);
  status.Update(CheckRange("delay", options.delay(), 0, model::kMaxDelay, " seconds"));
  status.Update(CheckRange("model_error", options.model_error(), 0, model::kMaxModelError, " (0.05 is 5%)"));
  if (!status.ok()) return status;
  options.set_delay(std::round(options.delay() * scene.rate) / scene.rate);
  return AssistanceOf(options);
}

google::protobuf::RepeatedPtrField<v1::Column> PathColumns(const model::Scene& scene) {
  google::protobuf::RepeatedPtrField<v1::Column> columns;
  for (int axis = 0; axis < scene.dimensions; ++axis) columns.Add()->set_name(fmt::format("body.{}", "xyz"[axis]));
  columns.MergeFrom(Columns(scene.plant.states));
  return columns;
}

v1::TrialsResult DescribeTrials(const v1::TrialsRequest& request, const model::Scene& scene) {
  v1::TrialsResult result;
  result.set_scene(scene.name);
  result.set_scene_revision(request.scene().revision());
  *result.mutable_options() = request.options();
  result.set_rate(scene.rate);
  result.set_margin(scene.margin);
  result.set_dimensions(scene.dimensions);
  if (request.has_registration()) *result.mutable_registration() = request.registration();
  *result.mutable_path_columns() = PathColumns(scene);
  return result;
}

v1::TrialsResult::Episode ToWire(const simulation::Episode& episode, double decision_seconds) {
  v1::TrialsResult::Episode message;
  message.set_outcome(std::string(NameOf(episode.outcome)));
  message.set_ticks(episode.ticks);
  message.set_changed_ticks(episode.changed);
  message.set_uncertified_ticks(episode.uncertified);
  message.set_least_clearance(episode.least_clearance);
  message.set_decision_seconds(decision_seconds);
  return message;
}

}  // namespace understudy::wire

#include "wire/learning.h"

#include "wire/common.h"
#include "wire/planning.h"

namespace understudy::wire {
namespace {

void AddApproach(const std::string& name, const transfer::Approach& approach, v1::TransferResult& result) {
  v1::TransferResult::Approach& message = *result.add_approaches();
  message.set_name(name);
  message.set_applies(approach.applies);
  message.set_note(approach.note);
  if (!approach.applies) return;
  message.mutable_terms()->Add(approach.terms.begin(), approach.terms.end());
  *message.mutable_violation() = ToWire(approach.violation);
  v1::TransferResult::Profile& profile = *message.mutable_profile();
  profile.set_duration(approach.profile.duration);
  *profile.mutable_states() = ToWire(approach.profile.states);
  *profile.mutable_controls() = ToWire(approach.profile.controls);
  *profile.mutable_equilibrium() = ToWire(approach.profile.equilibrium);
  *profile.mutable_stiffness() = ToWire(approach.profile.stiffness);
  *profile.mutable_torque() = ToWire(approach.profile.torque);
}

void AddReproduction(const learning::Demonstration& trial, const planning::Plan& plan, v1::LearnResult& result) {
  v1::LearnResult::Reproduction& message = *result.add_reproductions();
  message.set_name(trial.name);
  message.set_duration(trial.duration);
  *message.mutable_measured() = ToWire(trial.measured);
  *message.mutable_demonstrated_controls() = ToWire(trial.controls);
  *message.mutable_states() = ToWire(plan.states);
  *message.mutable_controls() = ToWire(plan.controls);
  *message.mutable_outputs() = ToWire(plan.outputs);
}

}  // namespace

absl::StatusOr<learning::LearnOptions> FromWire(const v1::LearnOptions& message) {
  if (!v1::LearnOptions::Method_IsValid(message.method())) return BadInput({.key = "method"}, "is not one that exists");
  return learning::LearnOptions{
      .method = message.method() == v1::LearnOptions::MWAL ? learning::Method::kMwal : learning::Method::kFit,
      .iterations = message.iterations(),
      .rate = message.rate()};
}

v1::LearnResult ToWire(const model::Task& expert, const learning::LearnOptions& options,
                       const learning::Learnt& learnt) {
  v1::LearnResult result;
  *result.mutable_expert() = DescribeTask(expert);
  for (int i = 0; i < learnt.weights.size(); ++i) {
    const std::string& name = expert.costs[i].name;
    (*result.mutable_weights())[name] = learnt.weights[i];
    result.mutable_expert()->mutable_terms(i)->set_weight(learnt.weights[i]);
    if (learnt.low.size() == 0) continue;
    (*result.mutable_intervals())[name].set_low(learnt.low[i]);
    (*result.mutable_intervals())[name].set_high(learnt.high[i]);
  }
  *result.mutable_history() = ToWire(learnt.history);
  result.set_method(options.method == learning::Method::kMwal ? v1::LearnOptions::MWAL : v1::LearnOptions::FIT);
  result.set_iterations(static_cast<int>(learnt.history.rows()) - 1);
  result.set_solves(learnt.solves);
  result.set_learn_seconds(learnt.seconds);
  result.set_controls_recorded(learnt.demonstrations.controls_recorded);
  result.mutable_failures()->Add(learnt.failures.begin(), learnt.failures.end());
  result.mutable_warnings()->Add(learnt.warnings.begin(), learnt.warnings.end());
  for (size_t i = 0; i < learnt.fits.size(); ++i) {
    v1::LearnResult::Channel& channel = *result.add_channels();
    channel.set_name(learnt.demonstrations.channels[i].name);
    channel.set_unit(learnt.demonstrations.channels[i].unit);
    channel.set_rms_error(learnt.fits[i].rms_error);
    channel.set_explained(learnt.fits[i].explained);
    channel.set_noise(learnt.fits[i].noise);
  }
  for (size_t i = 0; i < learnt.reproductions.size(); ++i) {
    AddReproduction(learnt.demonstrations.trials[i], learnt.reproductions[i], result);
  }
  return result;
}

v1::TransferResult ToWire(const transfer::Transferred& transferred) {
  v1::TransferResult result;
  const auto& [expert, planned, features, commands] = transferred.comparison;
  v1::TransferResult::Costs& costs = *result.mutable_costs();
  costs.set_expert(expert.cost);
  costs.set_transferred(planned.cost);
  if (features.applies) costs.set_feature_imitation(features.cost);
  if (commands.applies) costs.set_direct_imitation(commands.cost);
  AddApproach("expert", expert, result);
  AddApproach("transferred", planned, result);
  AddApproach("feature_imitation", features, result);
  AddApproach("direct_imitation", commands, result);
  result.mutable_positions()->Add(transferred.joints.positions.begin(), transferred.joints.positions.end());
  result.mutable_torques()->Add(transferred.joints.torques.begin(), transferred.joints.torques.end());
  result.mutable_warnings()->Add(transferred.warnings.begin(), transferred.warnings.end());
  result.set_imitation_seconds(transferred.imitation_seconds);
  return result;
}

}  // namespace understudy::wire

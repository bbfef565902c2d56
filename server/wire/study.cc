#include "wire/study.h"

#include "simulation/recorder.h"

namespace understudy::wire {
namespace {

int CountOrders(const study::Protocol& protocol) {
  return study::CountOrders(static_cast<int>(protocol.conditions.size()));
}

void ShowQuestionnaire(const study::Questionnaire& questionnaire, v1::Step::Questionnaire& shown) {
  shown.set_title(questionnaire.title);
  for (const study::Question& question : questionnaire.questions) {
    v1::Question& message = *shown.add_questions();
    message.set_name(question.name);
    message.set_text(question.text);
    message.set_optional(question.optional);
    message.mutable_choices()->Add(question.choices.begin(), question.choices.end());
    if (!question.scale) continue;
    v1::Question::Scale& scale = *message.mutable_scale();
    scale.set_low(question.scale->low);
    scale.set_high(question.scale->high);
    scale.set_low_label(question.scale->low_label);
    scale.set_high_label(question.scale->high_label);
  }
}

void ShowTrial(const study::Protocol& protocol, const study::Step& step, v1::Step::Trial& shown) {
  const bool practice = step.block == 0;
  const auto blocks = static_cast<int>(protocol.conditions.size());
  shown.set_practice(practice);
  shown.set_number(practice ? step.number : step.number - protocol.practice_trials);
  shown.set_count(practice ? protocol.practice_trials : blocks * protocol.tested_scenes * protocol.trials);
  shown.set_block(step.block);
  shown.set_blocks(blocks);
  shown.set_time_scale(protocol.time_scale);
  shown.set_show_interventions(protocol.show_interventions);
  shown.set_on_robot(!protocol.robots.empty());
}

}  // namespace

v1::Study DescribeStudy(const study::Protocol& protocol) {
  v1::Study study;
  study.set_name(protocol.name);
  study.set_description(protocol.description);
  for (int scene = 0; scene < protocol.tested_scenes; ++scene) study.add_scenes(protocol.scenes[scene].name);
  for (const study::Condition& condition : protocol.conditions) {
    v1::Study::Condition& message = *study.add_conditions();
    message.set_name(condition.name);
    message.set_assist(condition.assist);
  }
  study.set_trials(protocol.trials);
  study.set_practice_trials(protocol.practice_trials);
  study.set_orders(CountOrders(protocol));
  return study;
}

v1::StudyResult DescribeResult(const study::Protocol& protocol) {
  v1::StudyResult result;
  result.set_name(protocol.name);
  for (const study::Condition& condition : protocol.conditions) result.add_conditions(condition.name);
  result.set_orders(CountOrders(protocol));
  result.set_time_scale(protocol.time_scale);
  return result;
}

std::string ConditionName(const study::Protocol& protocol, const study::Step& step) {
  return step.block == 0 ? "" : protocol.conditions[step.condition].name;
}

v1::Trial DescribeTrial(const study::Protocol& protocol, const study::Step& step) {
  v1::Trial trial;
  trial.set_number(step.number);
  trial.set_practice(step.block == 0);
  trial.set_block(step.block);
  trial.set_condition(ConditionName(protocol, step));
  trial.set_scene(protocol.scenes[step.item].name);
  trial.set_repetition(step.repetition);
  return trial;
}

v1::TrialsOptions OptionsOfTrial(const study::Protocol& protocol, const study::Step& step) {
  const study::Condition& condition = step.block == 0 ? protocol.practice : protocol.conditions[step.condition];
  v1::TrialsOptions options;
  options.set_episodes(1);
  options.set_assist(condition.assist);
  options.set_autonomy(condition.autonomy);
  if (condition.epsilon) options.set_epsilon(*condition.epsilon);
  return options;
}

void SetMeasures(const simulation::Episode& episode, double seconds, v1::Trial& trial) {
  trial.set_outcome(std::string(NameOf(episode.outcome)));
  trial.set_seconds(seconds);
  trial.set_intervention(episode.ticks > 0 ? static_cast<double>(episode.changed) / episode.ticks : 0);
  trial.set_clearance(episode.least_clearance);
}

v1::Step ShowStep(const study::Protocol& protocol, const study::Step& step) {
  v1::Step shown;
  switch (step.kind) {
    case study::Step::Kind::kInstructions:
      shown.mutable_instructions()->set_text(protocol.instructions);
      break;
    case study::Step::Kind::kQuestionnaire:
      ShowQuestionnaire(protocol.questionnaires[step.item], *shown.mutable_questionnaire());
      break;
    case study::Step::Kind::kTrial:
      ShowTrial(protocol, step, *shown.mutable_trial());
      break;
    case study::Step::Kind::kDone:
      shown.mutable_done()->set_text(protocol.closing);
      break;
  }
  return shown;
}

}  // namespace understudy::wire

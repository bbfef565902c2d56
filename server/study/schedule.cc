#include "study/schedule.h"

#include <algorithm>

#include "simulation/normal_stream.h"

namespace understudy::study {

int CountOrders(int items) { return items % 2 == 1 && items > 1 ? 2 * items : items; }

std::vector<int> Order(int items, int row) {
  row %= CountOrders(items);
  std::vector<int> order;
  for (int place = 0; place < items; ++place) {
    const int first_row = place % 2 == 1 ? (place + 1) / 2 : items - (place / 2);  // 0, 1, n - 1, 2, n - 2...
    order.push_back((first_row + row) % items);
  }
  if (row >= items) std::ranges::reverse(order);
  return order;
}

std::vector<int> ConditionOrder(const Protocol& protocol, int slot) {
  return Order(static_cast<int>(protocol.conditions.size()), slot);
}

std::vector<Step> Schedule(const Protocol& protocol, int slot) {
  std::vector<Step> steps;
  int number = 0;
  const auto ask = [&](Questionnaire::When when, int block, int condition) {
    for (int item = 0; item < std::ssize(protocol.questionnaires); ++item) {
      if (protocol.questionnaires[item].when != when) continue;
      steps.push_back({Step::Kind::kQuestionnaire, block, condition, item});
    }
  };
  const auto fly = [&](int trials, int scene, int block, int condition) {
    for (int repetition = 1; repetition <= trials; ++repetition) {
      steps.push_back({Step::Kind::kTrial, block, condition, scene, repetition, ++number});
    }
  };

  // The order of the scenes changes once every order of the conditions has had it, so the two are crossed.
  std::vector<int> scenes =
      Order(protocol.tested_scenes, slot / CountOrders(static_cast<int>(protocol.conditions.size())));
  if (protocol.fixed_scene_order) std::ranges::sort(scenes);

  if (!protocol.instructions.empty()) steps.push_back({Step::Kind::kInstructions});
  ask(Questionnaire::When::kStart, 0, 0);
  fly(protocol.practice_trials, protocol.practice_scene, 0, 0);
  int block = 0;
  for (const int condition : ConditionOrder(protocol, slot)) {
    ++block;
    for (const int scene : scenes) fly(protocol.trials, scene, block, condition);
    ask(Questionnaire::When::kAfterCondition, block, condition);
  }
  ask(Questionnaire::When::kEnd, 0, 0);
  steps.push_back({Step::Kind::kDone});
  return steps;
}

uint64_t SeedOf(const Protocol& protocol, int participant, const Step& trial, int attempt) {
  const auto key = [](int value) { return static_cast<uint64_t>(value); };
  return simulation::NormalStream({protocol.seed, key(participant), key(std::min(trial.block, 1)), key(trial.item),
                                   key(trial.repetition), key(attempt)})
      .Bits();
}

}  // namespace understudy::study

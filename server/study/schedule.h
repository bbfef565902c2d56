// The steps of one participant. A stored participant is a slot and a place in its schedule, so a change to these
// functions would change studies that are under way.
#pragma once

#include <cstdint>
#include <vector>

#include "study/protocol.h"

namespace understudy::study {

// The rows of a Williams design: over all of them, each item is equally often in each place, and equally often
// directly after each other item. There are `items` rows, or twice as many if that is odd and above 1.
int CountOrders(int items);
std::vector<int> Order(int items, int row);

// The indices of the conditions, in the order of the participant in this slot (from 0).
std::vector<int> ConditionOrder(const Protocol& protocol, int slot);

struct Step {
  enum class Kind : uint8_t { kInstructions, kQuestionnaire, kTrial, kDone };

  Kind kind = Kind::kDone;
  int block = 0;       // Which of the participant's conditions, from 1; 0 outside them, as in practice.
  int condition = 0;   // An index, within a block.
  int item = 0;        // The index of the questionnaire, or of a trial's scene.
  int repetition = 0;  // Of a trial, from 1, within its block and scene.
  int number = 0;      // Of a trial, from 1, with practice counted.
};

// It has the same length for every slot, and ends with kDone.
std::vector<Step> Schedule(const Protocol& protocol, int slot);

// A trial's starts, obstacles and noise are the same under every condition, which makes the pairs closer. They differ
// between participants, and for a trial that is flown again after an interruption.
uint64_t SeedOf(const Protocol& protocol, int participant, const Step& trial, int attempt);

}  // namespace understudy::study

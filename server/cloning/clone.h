// Behaviour cloning, and supervision by the safety filter. docs/cloning.md gives the method.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "assist/safeguard.h"
#include "base/progress.h"
#include "cloning/demonstrations.h"
#include "cloning/policy.h"
#include "cloning/rehearsal.h"
#include "cloning/training.h"

namespace understudy::cloning {

// As in the message CloneOptions.
struct Options {
  bool supervised = false;
  bool plain = false;
  uint64_t seed = 0;
  std::vector<int> hidden = {32, 32};
  std::optional<int> obstacles;
  double hold_out = 0.2;
  int epochs = 200;
  int rounds = 20;
  int episodes = 100;
};

absl::Status Validate(const Options& options, const model::Scene& scene);

struct Round {
  size_t samples = 0;
  Losses losses;
  Score alone;
  double changed = 0;  // In the lesson that it then flew.
};

struct Clone {
  Policy policy;
  int validation_episodes = 0;
  int attempts = 0;  // Clones that were trained, to keep the one that flew best under the filter.
  std::vector<Round>
      rounds;  // The first is the clone itself. Without supervision it is the only one, and has no scores.
  int kept_round = 0;
};

using LossListener = std::function<void(int round, const Losses& losses)>;

// The options must be valid, and there must be two episodes.
absl::StatusOr<Clone> Learn(std::span<const Demonstration> episodes, const Options& options, Rehearsal& rehearsal,
                            const Observer& observer = nullptr, const LossListener& listener = nullptr);

}  // namespace understudy::cloning

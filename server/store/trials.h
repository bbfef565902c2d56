// The trials of studies' participants, for whoever flies them: a station's flight, or a robot's stream.
//
// An attempt is on the disk from the moment that it begins. One that never ends, as when the server is killed, is
// marked as interrupted by InterruptOpenTrials, or else when its participant begins again, at the same trial.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "recording/import.h"
#include "simulation/episode.h"
#include "store/database.h"
#include "understudy/v1/studies.pb.h"
#include "understudy/v1/trials.pb.h"

namespace understudy::store {

// Of this, only `shown` is for the participant: the rest tells their condition.
struct BegunTrial {
  int64_t id = 0;
  v1::SceneChoice scene;          // Pinned.
  v1::Registration registration;  // Of the scene, for the filter.
  v1::TrialsOptions options;      // Complete, but for the pilot. Its seed is the episode's own.
  v1::Step::Trial shown;
};

// Begins an attempt at the next trial of the participant with this code, and interrupts any that is open. Fails with
// NO_TRIAL_DUE if their next step is something else, and with PARTICIPANT_NOT_FOUND once they are withdrawn.
// `robot` is the name of a robot's token, or empty for the simulator; their protocol must allow whichever it is.
absl::StatusOr<BegunTrial> BeginTrial(Database& database, const std::string& participant,
                                      const std::string& robot = "");

// These two store nothing, and fail with TRIAL_NOT_OPEN, if the attempt has ended, has been replaced by a later one, or
// has been erased. The recording gets its name here.

// Stores the outcome, measures and recording, and moves the participant on, in one transaction.
absl::Status FinishTrial(Database& database, int64_t id, const simulation::Episode& episode,
                         const recording::Imported& recorded);
// `why` is shown to the participant and exported, such as "the tab was hidden". `recorded` may be null.
absl::Status InterruptTrial(Database& database, int64_t id, std::string_view why, const recording::Imported* recorded);

// For a server that starts, and that no other shares the database with.
absl::Status InterruptOpenTrials(Database& database);

}  // namespace understudy::store

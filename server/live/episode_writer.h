// Turns a stream's ticks into stored recordings, with a new trial wherever it is not known what the robot ran.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "live/archive.h"
#include "model/scene.h"
#include "simulation/recorder.h"
#include "understudy/v1/control.pb.h"

namespace understudy::live {

// The part of a recorded tick that has one size.
struct TickHead {
  uint64_t sequence = 0;
  double time = 0;
  double delay = recording::kMissing;
  double decision_seconds = recording::kMissing;
  double clearance = recording::kMissing;
  double certified = recording::kMissing;
  int reason = -1;  // An Answer::Reason, or -1 if the tick was not answered.
  int fault = v1::Answer::NO_FAULT;
  int applied_source = v1::Applied::ANSWER;
};

struct RecordedTick {
  TickHead head;
  std::vector<double> state;  // If it is an estimate, followed by its readings.
  std::vector<double> asked;
  std::vector<double> applied_before;  // Since the tick before; empty if that is not known.
  std::vector<simulation::Obstacle> obstacles;
};

// For one thread at a time.
class EpisodeWriter {
 public:
  // `scene` needs only its plant, its rate and its dimensions.
  EpisodeWriter(Archive& archive, model::Scene scene, v1::RecordingName name, store::Reader owner)
      : archive_(archive), scene_(std::move(scene)), name_(std::move(name)), owner_(std::move(owner)) {}
  // Makes the next episode this attempt at a study's trial, and records nothing after it.
  void ServeAsTrial(int64_t id) { trial_ = id; }

  void Add(const RecordedTick& tick);
  // `last` has the sequence that a next tick would have had, and a state only if the client gave one.
  // Returns once all of the episode is on the disk, or waits or has failed to get there.
  v1::EpisodeEnded End(const RecordedTick& last, const std::string& outcome);

 private:
  // Adds the waiting tick, with what `next` says was applied. False if that is not known.
  bool AddWaiting(const RecordedTick& next);
  void Store();
  void EndTrial(const std::string& outcome);

  Archive& archive_;
  const model::Scene scene_;
  v1::RecordingName name_;
  const store::Reader owner_;
  std::optional<simulation::Recorder> rows_;
  int64_t unstored_ = 0;
  std::optional<RecordedTick> waiting_;
  v1::EpisodeEnded ended_;
  int64_t trial_ = 0;
  bool trial_over_ = false;
};

}  // namespace understudy::live

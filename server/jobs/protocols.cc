#include "jobs/protocols.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "jobs/episodes.h"
#include "jobs/scenes.h"
#include "simulation/recorded_episode.h"
#include "store/recordings.h"
#include "store/studies.h"
#include "store/study_data.h"
#include "wire/common.h"
#include "wire/error.h"
#include "wire/recording.h"

namespace understudy::jobs {
namespace {

// The scenes that came with the request, by their names.
absl::StatusOr<std::map<std::string, v1::SceneChoice>> PinGiven(store::Reader& reader, const v1::ProtocolChoice& choice,
                                                                const study::Protocol& protocol) {
  std::map<std::string, v1::SceneChoice> given;
  for (v1::SceneChoice scene : choice.scenes()) {
    if (absl::Status status = Pin(reader, scene); !status.ok()) return status;
    if (std::ranges::count(protocol.scenes, scene.name(), &study::SceneReference::name) == 0) {
      return BadInput({.key = "--scene"}, fmt::format("the protocol has no scene '{}'", scene.name()));
    }
    if (!given.emplace(scene.name(), scene).second) {
      return BadInput({.key = "--scene"}, fmt::format("'{}' is given twice", scene.name()));
    }
  }
  return given;
}

absl::Status CheckFlyable(const v1::SceneChoice& pinned, const Place& place, bool needs_goal) {
  const absl::StatusOr<model::Scene> scene = ReadScene(pinned);
  if (!scene.ok() || scene->goal || !needs_goal) return scene.status();
  return BadInput(place, fmt::format("the scene '{}' has no 'goal', so no trial could succeed", scene->name));
}

// Takes each participant's first trials before anyone's later ones.
absl::Status AddPaths(store::Database& database, const std::string& reader, const model::Scene& scene,
                      v1::StudyResult& result) {
  std::vector<const v1::Trial*> trials;
  for (const v1::Trial& trial : result.trials()) {
    const bool counts = !trial.practice() && trial.outcome() != "interrupted";
    if (counts && trial.scene() == scene.name && !trial.recording().empty()) trials.push_back(&trial);
  }
  std::ranges::sort(trials, {}, [](const v1::Trial* trial) { return std::pair(trial->repetition(), trial->id()); });
  std::map<std::string, int> drawn;
  for (const v1::Trial* trial : trials) {
    if (drawn[trial->condition()]++ >= kTrialsDrawn) continue;
    const absl::StatusOr<v1::Recording> stored = store::GetRecording(database, trial->recording(), reader);
    if (!stored.ok()) return stored.status();
    recording::Recording recording;
    absl::Status read = store::StreamRecording(database, stored->id(), [&](const v1::RecordingPiece& piece) {
      wire::AddPiece(piece, recording);
      return true;
    });
    if (!read.ok()) return read;
    absl::StatusOr<simulation::RecordedEpisode> episode = simulation::RecordedEpisode::Of(recording, scene);
    if (!episode.ok()) return episode.status();
    *result.add_paths() = PathOf(*trial, SketchOf(*episode, scene));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<study::Protocol> Pin(Queue& queue, v1::ProtocolChoice& choice, store::Reader& owner,
                                    const std::function<bool()>& keep_waiting) {
  if (!choice.has_file()) return BadInput({.key = "protocol"}, "is missing");
  absl::StatusOr<study::Protocol> protocol = study::ReadProtocol(wire::FromWire(choice.file()));
  if (!protocol.ok()) return protocol;
  const auto given = PinGiven(owner, choice, *protocol);
  if (!given.ok()) return given.status();
  choice.clear_scenes();
  choice.clear_registrations();
  for (const auto& [name, place] : protocol->scenes) {
    v1::SceneChoice& scene = *choice.add_scenes();
    scene.set_name(name);
    if (given->contains(name)) {
      scene = given->at(name);
    } else if (const absl::Status status = Pin(owner, scene); !status.ok()) {
      return wire::AtPlace(status, place);
    }
    if (absl::Status status = CheckFlyable(scene, place, protocol->robots.empty()); !status.ok()) return status;
  }
  if (!protocol->UsesFilter()) return protocol;
  for (const v1::SceneChoice& scene : choice.scenes()) {
    absl::StatusOr<v1::Registration> registration = Register(queue, scene, owner, keep_waiting);
    if (!registration.ok()) return registration.status();
    *choice.add_registrations() = *std::move(registration);
  }
  return protocol;
}

v1::StudyResult::Scene DescribeScene(const model::Scene& scene, const v1::SceneChoice& pinned) {
  v1::StudyResult::Scene described;
  described.set_name(scene.name);
  described.set_revision(pinned.revision());
  described.set_margin(scene.margin);
  described.set_dimensions(scene.dimensions);
  return described;
}

v1::StudyResult::Path PathOf(const v1::Trial& trial, const simulation::Sketch& sketch) {
  v1::StudyResult::Path path;
  path.set_scene(trial.scene());
  path.set_condition(trial.condition());
  path.set_outcome(trial.outcome());
  *path.mutable_rows() = wire::ToWire(sketch.Rows());
  *path.mutable_obstacles() = wire::ToWire(sketch.Obstacles());
  return path;
}

absl::StatusOr<v1::StudyResult> ReadStudy(store::Database& database, const std::string& study,
                                          const std::string& reader, bool drawn) {
  v1::ProtocolChoice pinned;
  absl::StatusOr<v1::StudyResult> result =
      database.Read([&](store::Connection& sql) -> absl::StatusOr<v1::StudyResult> {
        if (absl::Status status = store::CheckMember(sql, study, reader); !status.ok()) return status;
        pinned = store::GetPinnedProtocol(sql, study);
        return store::GetStudyResult(sql, study);
      });
  if (!result.ok() || !drawn) return result;
  for (int index = 0; index < result->scenes_size(); ++index) {
    const absl::StatusOr<model::Scene> scene = ReadScene(pinned.scenes(index));
    if (!scene.ok()) return scene.status();
    *result->mutable_scenes(index) = DescribeScene(*scene, pinned.scenes(index));
    if (absl::Status status = AddPaths(database, reader, *scene, *result); !status.ok()) return status;
  }
  return result;
}

}  // namespace understudy::jobs

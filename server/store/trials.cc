#include "store/trials.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "store/participants.h"
#include "store/provenance.h"
#include "store/recordings.h"
#include "store/studies.h"
#include "store/values.h"
#include "wire/common.h"
#include "wire/study.h"
#include "wire/trials.h"

namespace understudy::store {
namespace {

constexpr size_t kLongestReason = 200;
// Further interrupted attempts at one trial are marked but not recorded, so that one link cannot fill the disk.
constexpr int kMostRecordedInterruptions = 20;

void Update(Connection& sql, const v1::Trial& trial) {
  sql.Execute("UPDATE trials SET outcome = ?, message = ? WHERE id = ?",
              {trial.outcome(), Bytes{trial.SerializeAsString()}, trial.id()});
}

void MarkInterrupted(std::string_view why, v1::Trial& trial) {
  trial.set_outcome("interrupted");
  trial.set_interruption(wire::Abridged(why, kLongestReason));
}

// Returns how many attempts the participant has made at the step that is due.
int CloseAttempts(Connection& sql, const Enrolled& participant) {
  const auto last =
      sql.Row<std::string>("SELECT message FROM trials WHERE participant = ? AND step = ? ORDER BY id DESC LIMIT 1",
                           {participant.code, participant.step});
  if (!last) return 0;
  auto trial = Parse<v1::Trial>(std::get<0>(*last));
  if (trial.outcome() == "flying") {
    MarkInterrupted(kNeverEnded, trial);
    Update(sql, trial);
  }
  return trial.attempt();
}

absl::StatusOr<BegunTrial> Begin(Connection& sql, const Enrolled& participant, const std::string& robot) {
  const study::Protocol& protocol = participant.protocol;
  if (robot.empty() ? !protocol.robots.empty() : std::ranges::count(protocol.robots, robot) == 0) {
    return wire::Failure(absl::StatusCode::kPermissionDenied, "WRONG_DEVICE",
                         robot.empty()
                             ? "this study's trials are run on a robot"
                             : fmt::format("the 'robots' of this participant's protocol do not name '{}'", robot));
  }
  const study::Step& step = participant.due();
  if (step.kind != study::Step::Kind::kTrial) {
    return wire::Failure(absl::StatusCode::kFailedPrecondition, "NO_TRIAL_DUE",
                         step.kind == study::Step::Kind::kDone
                             ? "the participant has finished"
                             : "the participant has something to read or answer at the station first");
  }
  v1::Trial trial = wire::DescribeTrial(protocol, step);
  trial.set_participant(participant.code);
  trial.set_attempt(CloseAttempts(sql, participant) + 1);
  trial.set_outcome("flying");
  *trial.mutable_start_time() = ToTimestamp(Now());
  trial.set_id(sql.Number(
      "INSERT INTO trials (study, participant, step, condition_name, scene) VALUES (?, ?, ?, ?, ?) RETURNING id",
      {protocol.name, participant.code, participant.step, trial.condition(), trial.scene()}));
  Update(sql, trial);

  const v1::ProtocolChoice pinned = GetPinnedProtocol(sql, protocol.name);
  BegunTrial begun{.id = trial.id(),
                   .scene = pinned.scenes(step.item),
                   .options = wire::OptionsOfTrial(protocol, step),
                   .shown = wire::ShowStep(protocol, step).trial()};
  if (!pinned.registrations().empty()) begun.registration = pinned.registrations(step.item);
  begun.options.set_seed(study::SeedOf(protocol, participant.number, step, trial.attempt()));
  return begun;
}

absl::Status Record(Connection& sql, const std::string& study, const std::vector<std::string>& chunks,
                    v1::Trial& trial) {
  const bool interrupted = trial.outcome() == "interrupted";
  if (chunks.empty() || (interrupted && trial.attempt() > kMostRecordedInterruptions)) return absl::OkStatus();
  v1::RecordingName name;
  name.set_name(fmt::format("{}-{}-{:03}{}", study, trial.participant(), trial.number(),
                            interrupted ? fmt::format("-interrupted-{}", trial.attempt()) : ""));
  name.set_if_taken(v1::RecordingName::NUMBER);
  const absl::StatusOr<v1::Recording> recording = StoreRecording(sql, GetStudy(sql, study).owner(), chunks, name);
  if (!recording.ok()) return recording.status();
  NoteTrialRecording(sql, recording->id(), trial.participant(), study);
  trial.set_recording(recording->name());
  return absl::OkStatus();
}

absl::Status End(Database& database, int64_t id, const recording::Imported* recorded,
                 absl::FunctionRef<void(v1::Trial&)> judge) {
  const std::vector<std::string> chunks = recorded != nullptr ? ChunksOf(*recorded) : std::vector<std::string>();
  return database.Write([&](Connection& sql) {
    const auto row = sql.Row<std::string, std::string>(
        "SELECT study, message FROM trials WHERE id = ? AND outcome = 'flying'", {id});
    if (!row) {
      return wire::Failure(absl::StatusCode::kAborted, "TRIAL_NOT_OPEN",
                           "this attempt at the trial is over, or another has taken its place");
    }
    auto trial = Parse<v1::Trial>(std::get<1>(*row));
    judge(trial);
    if (absl::Status status = Record(sql, std::get<0>(*row), chunks, trial); !status.ok()) return status;
    Update(sql, trial);
    if (trial.outcome() != "interrupted") MoveOn(sql, trial.participant());
    return absl::OkStatus();
  });
}

}  // namespace

absl::StatusOr<BegunTrial> BeginTrial(Database& database, const std::string& participant, const std::string& robot) {
  absl::StatusOr<BegunTrial> begun = database.Write([&](Connection& sql) {
    const absl::StatusOr<Enrolled> enrolled = FindParticipant(sql, participant);
    return enrolled.ok() ? Begin(sql, *enrolled, robot) : enrolled.status();
  });
  if (!begun.ok()) return begun;
  const absl::StatusOr<model::Scene> scene =
      model::ReadScene(wire::FromWire(begun->scene.file()), wire::FromWire(begun->scene.plant().file()));
  const absl::Status status = scene.ok() ? wire::Complete(begun->options, *scene).status() : scene.status();
  return status.ok() ? begun : status;
}

absl::Status FinishTrial(Database& database, int64_t id, const simulation::Episode& episode,
                         const recording::Imported& recorded) {
  const std::vector<double>& times = recorded.recording.times;
  return End(database, id, &recorded,
             [&](v1::Trial& trial) { wire::SetMeasures(episode, times.back() - times.front(), trial); });
}

absl::Status InterruptTrial(Database& database, int64_t id, std::string_view why, const recording::Imported* recorded) {
  return End(database, id, recorded, [&](v1::Trial& trial) { MarkInterrupted(why, trial); });
}

absl::Status InterruptOpenTrials(Database& database) {
  return database.Write([](Connection& sql) {
    for (const auto& [message] : sql.Rows<std::string>("SELECT message FROM trials WHERE outcome = 'flying'")) {
      auto trial = Parse<v1::Trial>(message);
      MarkInterrupted(kNeverEnded, trial);
      Update(sql, trial);
    }
    return absl::OkStatus();
  });
}

}  // namespace understudy::store

// Each part flies every participant's trials of one scene under one condition, or else their practice.
#include "jobs/dry_run_job.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <optional>
#include <set>
#include <utility>

#include "base/stopwatch.h"
#include "jobs/blob_link.h"
#include "jobs/episodes.h"
#include "jobs/protocols.h"
#include "jobs/scenes.h"
#include "simulation/pilots.h"
#include "store/recordings.h"
#include "wire/common.h"
#include "wire/recording.h"
#include "wire/study.h"
#include "wire/trials.h"

namespace understudy::jobs {
namespace {

constexpr int kDefaultParticipants = 20;
constexpr int kMostSimulatedParticipants = 1000;
constexpr int64_t kMostSimulatedTrials = 200'000;

int CountCells(const study::Protocol& protocol) {
  return protocol.tested_scenes * static_cast<int>(protocol.conditions.size());
}

// What the trials of a part have in common.
study::Step CellOf(const study::Protocol& protocol, int64_t part) {
  const int64_t conditions = std::ssize(protocol.conditions);
  if (part == CountCells(protocol)) return {.item = protocol.practice_scene};
  return {.block = 1, .condition = static_cast<int>(part % conditions), .item = static_cast<int>(part / conditions)};
}

bool IsIn(const study::Step& step, const study::Step& cell) {
  return step.kind == study::Step::Kind::kTrial && (step.block == 0) == (cell.block == 0) &&
         step.condition == cell.condition && step.item == cell.item;
}

v1::RecordingName RecordingOf(const v1::DryRunRequest& request, const study::Protocol& protocol,
                              const study::Step& cell) {
  v1::RecordingName name;
  name.set_name(fmt::format("{}-{}-{}", request.record(),
                            store::RecordingNameFor(protocol.scenes[cell.item].name + ".yaml"),
                            wire::ConditionName(protocol, cell)));
  if (request.replace()) name.set_if_taken(v1::RecordingName::REPLACE);
  return name;
}

absl::Status Complete(v1::DryRunRequest& request, const study::Protocol& protocol) {
  if (request.participants() == 0) request.set_participants(kDefaultParticipants);
  const int64_t trials = (int64_t{CountCells(protocol)} * protocol.trials) + protocol.practice_trials;
  const int64_t most = std::min<int64_t>(kMostSimulatedParticipants, kMostSimulatedTrials / trials);
  if (request.participants() < 1 || request.participants() > most) {
    return BadInput({.key = "participants"}, fmt::format("must be from 1 to {}, not {}", most, request.participants()));
  }
  if (request.recorded_participants() < 0) return BadInput({.key = "recorded_participants"}, "must not be negative");
  if (request.recorded_participants() == 0 || request.recorded_participants() > request.participants()) {
    request.set_recorded_participants(request.participants());
  }
  if (request.pilots().empty()) {
    for (const char* pilot : {"novice", "laggy", "noisy"}) request.add_pilots(pilot);
  }
  while (request.pilots_size() > request.participants()) request.mutable_pilots()->RemoveLast();
  for (std::string& pilot : *request.mutable_pilots()) absl::AsciiStrToLower(&pilot);
  return absl::OkStatus();
}

absl::Status CheckPilots(const v1::DryRunRequest& request) {
  absl::Status status;
  for (const v1::SceneChoice& pinned : request.protocol().scenes()) {
    const absl::StatusOr<model::Scene> scene = ReadScene(pinned);
    if (!scene.ok()) return scene.status();
    for (const std::string& pilot : request.pilots()) status.Update(simulation::CheckPilot(pilot, *scene));
  }
  return status;
}

absl::Status CheckRecordings(const v1::DryRunRequest& request, const study::Protocol& protocol,
                             const PrepareContext& context) {
  std::set<std::string> names;
  for (int part = 0; part < CountCells(protocol); ++part) {
    const study::Step cell = CellOf(protocol, part);
    const v1::RecordingName name = RecordingOf(request, protocol, cell);
    if (!names.insert(name.name()).second) {
      return BadInput({.key = "record"}, fmt::format("two scenes would both be recorded as '{}'", name.name()));
    }
    const absl::StatusOr<model::Scene> scene = ReadScene(request.protocol().scenes(cell.item));
    if (!scene.ok()) return scene.status();
    absl::Status status =
        CheckRecording(name, int64_t{request.recorded_participants()} * protocol.trials, *scene, context);
    if (!status.ok()) return status;
  }
  return absl::OkStatus();
}

// What the trials of a part share.
struct CellFlight {
  const study::Protocol& protocol;
  const simulation::World& world;
  simulation::Arbiter& arbiter;
  simulation::Conditions conditions;
  std::optional<simulation::Recorder> recorder;
  std::string recording;
};

void FlyTrial(CellFlight& flight, const v1::DryRunRequest& request, int participant, simulation::Pilot& pilot,
              const study::Step& step, v1::StudyResult& result) {
  const std::string& pilot_name = request.pilots((participant - 1) % request.pilots_size());
  const int drawn_each = (kTrialsDrawn + request.participants() - 1) / request.participants();
  std::optional<simulation::Sketch> sketch;
  if (step.block > 0 && step.repetition <= drawn_each && result.paths_size() < kTrialsDrawn) {
    sketch.emplace(flight.world.scene());
  }
  simulation::Recorder* recorder =
      flight.recorder && participant <= request.recorded_participants() ? &*flight.recorder : nullptr;
  const simulation::Episode episode =
      FlyEpisode(flight.world, pilot, flight.arbiter, flight.conditions,
                 study::SeedOf(flight.protocol, participant, step, 1), sketch ? &*sketch : nullptr, recorder);

  v1::Trial& trial = *result.add_trials() = wire::DescribeTrial(flight.protocol, step);
  trial.set_participant(fmt::format("simulated-{:04}-{}", participant, pilot_name));
  trial.set_attempt(1);
  wire::SetMeasures(episode, episode.ticks / flight.world.scene().rate, trial);
  if (recorder != nullptr) trial.set_recording(flight.recording);
  if (sketch) *result.add_paths() = PathOf(trial, *sketch);
}

absl::Status FlyCell(CellFlight& flight, const v1::DryRunRequest& request, const study::Step& cell,
                     const Observer& observer, v1::StudyResult& result) {
  std::map<std::string, std::unique_ptr<simulation::Pilot>> pilots;
  for (const std::string& name : request.pilots()) {
    if (pilots.contains(name)) continue;
    auto pilot = simulation::MakePilot(name, flight.world);
    if (!pilot.ok()) return pilot.status();
    pilots[name] = *std::move(pilot);
  }
  for (int slot = 0; slot < request.participants(); ++slot) {
    observer({.done = static_cast<double>(slot),
              .total = static_cast<double>(request.participants()),
              .stage = "simulating"});
    simulation::Pilot& pilot = *pilots.at(request.pilots(slot % request.pilots_size()));
    for (const study::Step& step : study::Schedule(flight.protocol, slot)) {
      if (IsIn(step, cell)) FlyTrial(flight, request, slot + 1, pilot, step, result);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<store::NewPart>> PrepareDryRun(v1::JobRequest& request, const PrepareContext& context) {
  v1::DryRunRequest& dry_run = *request.mutable_dry_run();
  const absl::StatusOr<study::Protocol> protocol =
      Pin(context.queue, *dry_run.mutable_protocol(), context.reader, context.keep_waiting);
  if (!protocol.ok()) return protocol.status();
  absl::Status status = Complete(dry_run, *protocol);
  if (status.ok()) status = CheckPilots(dry_run);
  if (status.ok() && !dry_run.record().empty()) status = CheckRecordings(dry_run, *protocol, context);
  if (!status.ok()) return status;

  std::vector<store::NewPart> parts;
  for (int part = 0; part < CountCells(*protocol) + (protocol->practice_trials > 0 ? 1 : 0); ++part) {
    v1::JobRequest own = request;
    auto& scenes = *own.mutable_dry_run()->mutable_protocol()->mutable_scenes();
    for (int scene = 0; scene < scenes.size(); ++scene) {
      if (scene != CellOf(*protocol, part).item) scenes[scene].Clear();
    }
    parts.push_back({.request = own.SerializeAsString(), .first_item = part});
  }
  if (parts.size() == 1) parts.clear();
  return parts;
}

absl::StatusOr<v1::JobResult> RunDryRun(const v1::JobRequest& request, const RunContext& context) {
  const v1::DryRunRequest& dry_run = request.dry_run();
  const v1::ProtocolChoice& pinned = dry_run.protocol();
  absl::StatusOr<study::Protocol> protocol = study::ReadProtocol(wire::FromWire(pinned.file()));
  if (!protocol.ok()) return protocol.status();
  protocol->seed += dry_run.seed();
  const study::Step cell = CellOf(*protocol, context.part.first_item);
  const absl::StatusOr<model::Scene> scene = ReadScene(pinned.scenes(cell.item));
  if (!scene.ok()) return scene.status();
  const auto world = simulation::World::Create(*scene, context.compiler);
  if (!world.ok()) return world.status();
  const auto arbiter = MakeArbiter(
      wire::OptionsOfTrial(*protocol, cell),
      pinned.registrations().empty() ? v1::Registration() : pinned.registrations(cell.item), *world, context.compiler);
  if (!arbiter.ok()) return arbiter.status();

  v1::JobResult job_result;
  v1::StudyResult& result = *job_result.mutable_study();
  if (context.part.first_item == 0) {
    result = wire::DescribeResult(*protocol);
    *result.mutable_simulated_pilots() = dry_run.pilots();
  }
  if (cell.block > 0 && cell.condition == 0) *result.add_scenes() = DescribeScene(*scene, pinned.scenes(cell.item));
  CellFlight flight{*protocol, **world, **arbiter, {.delay = scene->delay, .model_error = scene->model_error}};
  if (cell.block > 0 && !dry_run.record().empty()) {
    flight.recorder.emplace(*scene);
    flight.recording = RecordingOf(dry_run, *protocol, cell).name();
    result.add_recordings(flight.recording);
  }
  const Stopwatch stopwatch;
  if (absl::Status status = FlyCell(flight, dry_run, cell, context.observer, result); !status.ok()) return status;
  job_result.mutable_timing()->set_simulate_seconds(stopwatch.Seconds());
  if (flight.recorder) {
    const recording::Imported recorded = std::move(*flight.recorder).Finish(scene->name, "simulated participants");
    wire::SplitRecording(recorded.recording, recorded.summary, SavePiece);
    NameRecording(RecordingOf(dry_run, *protocol, cell));
  }
  return job_result;
}

}  // namespace understudy::jobs

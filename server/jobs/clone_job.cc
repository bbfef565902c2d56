#include "jobs/clone_job.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/stopwatch.h"
#include "base/within.h"
#include "jobs/policies.h"
#include "jobs/recordings.h"
#include "jobs/scenes.h"
#include "simulation/recorder.h"
#include "simulation/sketch.h"
#include "store/recordings.h"
#include "store/results.h"
#include "store/revisions.h"
#include "wire/cloning.h"
#include "wire/common.h"
#include "wire/recording.h"
#include "wire/trials.h"

namespace understudy::jobs {
namespace {

constexpr int kPathsDrawn = 10;  // Of each kind.
constexpr double kLearningShare = 0.9;

// Draws the first few episodes whose ticks it is shown.
class Draughtsman {
 public:
  Draughtsman(const simulation::World& world, std::string flight, v1::CloneResult& result)
      : world_(world), gauge_(world), flight_(std::move(flight)), result_(result) {}

  void Add(const simulation::Tick& tick, bool last) {
    if (drawn_ >= kPathsDrawn) return;
    if (!sketch_) sketch_.emplace(world_.scene());
    sketch_->Add(tick, gauge_.Clearance(tick.time, tick.state, tick.obstacles), last);
  }

  void End(std::string_view outcome) {
    if (!sketch_) return;
    v1::CloneResult::Path& path = *result_.add_paths();
    path.set_flight(flight_);
    path.set_outcome(std::string(outcome));
    *path.mutable_rows() = wire::ToWire(sketch_->Rows());
    *path.mutable_obstacles() = wire::ToWire(sketch_->Obstacles());
    sketch_.reset();
    ++drawn_;
  }

 private:
  const simulation::World& world_;
  simulation::Gauge gauge_;
  std::string flight_;
  v1::CloneResult& result_;
  std::optional<simulation::Sketch> sketch_;
  int drawn_ = 0;
};

absl::StatusOr<std::shared_ptr<const assist::Safeguard>> SafeguardFor(const v1::CloneRequest& request,
                                                                      symbolic::Compiler& compiler) {
  const absl::StatusOr<model::Scene> scene = ReadScene(request.scene());
  if (!scene.ok()) return scene.status();
  const auto world = simulation::World::Create(*scene, compiler);
  if (!world.ok()) return world.status();
  return assist::Safeguard::Create(*world, request.registration().time_scale(), compiler);
}

absl::StatusOr<cloning::Demonstrations> ReadDemonstrations(const v1::CloneRequest& request,
                                                           const simulation::World& world, const Observer& observer,
                                                           v1::CloneResult& result) {
  const auto imported = ReadRecordings(request.recordings(), &world.scene().plant, observer);
  if (!imported.ok()) return imported.status();
  auto found = cloning::FindDemonstrations(imported->recording, world, request.options().all_episodes());
  if (!found.ok()) return found;
  *result.mutable_recordings() = wire::ToWire(imported->summary);
  result.set_skipped_episodes(found->skipped);
  result.mutable_warnings()->Add(found->warnings.begin(), found->warnings.end());
  Draughtsman draughtsman(world, "demonstration", result);
  for (const cloning::Demonstration& episode : found->episodes) {
    result.set_samples(result.samples() + episode.controls.rows());
    for (size_t k = 0; k < episode.ticks(); ++k) draughtsman.Add(episode.At(k), k + 1 == episode.ticks());
    draughtsman.End(episode.outcome.empty() ? "ended" : episode.outcome);
  }
  return found;
}

void Describe(const cloning::Clone& clone, int episodes, const model::Scene& scene, v1::CloneResult& result) {
  result.set_training_episodes(episodes - clone.validation_episodes);
  result.set_validation_episodes(clone.validation_episodes);
  result.set_attempts(clone.attempts);
  result.set_kept_round(clone.kept_round);
  result.set_training_loss(clone.rounds[clone.kept_round].losses.training);
  result.set_validation_loss(clone.rounds[clone.kept_round].losses.validation);
  for (const cloning::Round& round : clone.rounds) {
    v1::CloneResult::Round& added = *result.add_rounds();
    added.set_samples(static_cast<int64_t>(round.samples));
    *added.mutable_alone() = wire::ToWire(round.alone);
    added.set_changed(round.changed);
  }
  result.set_has_goal(scene.goal.has_value());
  result.set_margin(scene.margin);
  *result.mutable_path_columns() = wire::PathColumns(scene);
}

v1::Policy::Score Try(const cloning::Policy& policy, const cloning::Options& options, bool assisted,
                      cloning::Rehearsal& rehearsal, const Observer& observer, v1::CloneResult& result) {
  const simulation::World& world = rehearsal.guard().world();
  cloning::PolicyPilot pilot(policy, world);
  Draughtsman draughtsman(world, assisted ? "assisted" : "alone", result);
  double flown = 0;
  return wire::ToWire(rehearsal.Fly(
      pilot, {.seeds = cloning::Seeds(cloning::Purpose::kReport, options.seed, options.episodes),
              .assisted = assisted,
              .on_tick = [&](const simulation::Tick& tick, const simulation::Decision* decision,
                             std::span<const double>) { draughtsman.Add(tick, decision == nullptr); },
              .on_end =
                  [&](const simulation::Episode& episode, bool succeeded) {
                    draughtsman.End(succeeded ? "success" : NameOf(episode.outcome));
                    return observer(
                        {.done = ++flown, .total = static_cast<double>(options.episodes), .stage = "trying"});
                  }}));
}

}  // namespace

absl::StatusOr<std::vector<store::NewPart>> PrepareClone(v1::JobRequest& request, const PrepareContext& context) {
  v1::CloneRequest& clone = *request.mutable_clone();
  if (!clone.has_scene()) return BadInput({.key = "scene"}, "is missing");
  if (!clone.has_recordings()) return BadInput({.key = "recordings"}, "is missing");
  if (absl::Status status = store::CheckName(clone.name()); !status.ok()) return status;
  if (IsSimulatedPilot(clone.name())) {
    return BadInput({.key = "--name"}, fmt::format("'{}' is a simulated pilot; choose another name", clone.name()));
  }
  absl::Status owned = context.reader.database.Read(
      [&](store::Connection& sql) { return store::Policies::CheckMayChange(sql, clone.name(), context.reader.name); });
  if (!owned.ok()) return owned;
  const absl::StatusOr<model::Scene> scene = ReadScene(clone.scene());
  if (!scene.ok()) return scene.status();
  if (clone.options().has_rounds() && !clone.options().supervised()) {
    return BadInput({.key = "--rounds"}, "only supervised training has rounds; give --supervised too");
  }
  if (absl::Status status = cloning::Validate(wire::FromWire(clone.options()), *scene); !status.ok()) return status;
  wire::Complete(*clone.mutable_options());
  absl::StatusOr<v1::Registration> found = Register(context.queue, clone.scene(), context.reader, context.keep_waiting);
  if (!found.ok()) return found.status();
  *clone.mutable_registration() = *std::move(found);
  return std::vector<store::NewPart>();
}

absl::StatusOr<v1::JobResult> RunClone(const v1::JobRequest& job, const RunContext& context) {
  const v1::CloneRequest& request = job.clone();
  const auto guard = SafeguardFor(request, context.compiler);
  if (!guard.ok()) return guard.status();
  const simulation::World& world = (*guard)->world();
  v1::JobResult whole;
  v1::CloneResult& result = *whole.mutable_clone();
  const auto found = ReadDemonstrations(request, world, Within(context.observer, 0, 0), result);
  if (!found.ok()) return found.status();

  const cloning::Options options = wire::FromWire(request.options());
  cloning::Rehearsal rehearsal(*guard);
  v1::Matrix& history = *context.progress.mutable_losses();
  history.set_columns(3);
  const auto listener = [&](int round, const cloning::Losses& losses) {
    for (const double value : {1.0 * round, losses.training, losses.validation}) history.add_values(value);
    history.set_rows(history.rows() + 1);
  };
  const Stopwatch learning;
  const auto clone =
      cloning::Learn(found->episodes, options, rehearsal, Within(context.observer, 0, kLearningShare), listener);
  if (!clone.ok()) return clone.status();
  whole.mutable_timing()->set_solve_seconds(learning.Seconds());
  *result.mutable_losses() = history;
  Describe(*clone, static_cast<int>(found->episodes.size()), world.scene(), result);

  const Stopwatch trying;
  v1::Policy& policy = *whole.mutable_policy() = wire::ToWire(clone->policy, request, world.scene());
  const double half = (1 + kLearningShare) / 2;
  *policy.mutable_assisted() =
      Try(clone->policy, options, true, rehearsal, Within(context.observer, kLearningShare, half), result);
  *policy.mutable_alone() = Try(clone->policy, options, false, rehearsal, Within(context.observer, half, 1), result);
  whole.mutable_timing()->set_simulate_seconds(trying.Seconds());
  return whole;
}

absl::Status AddFinalLosses(store::Database& database, v1::Job& job) {
  if (job.state() != v1::Job::SUCCEEDED || job.kind() != "clone") return absl::OkStatus();
  const absl::StatusOr<store::FinishedJob> finished = store::ReadFinishedJob(database, job.id());
  if (finished.ok()) *job.mutable_progress()->mutable_losses() = finished->result.clone().losses();
  return finished.status();
}

}  // namespace understudy::jobs

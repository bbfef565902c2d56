#include "jobs/episodes.h"

#include <fmt/format.h>

#include <cmath>

#include "assist/methods.h"
#include "store/recordings.h"
#include "wire/trials.h"

namespace understudy::jobs {

absl::Status CheckRecording(const v1::RecordingName& name, int64_t episodes, const model::Scene& scene,
                            const PrepareContext& context) {
  constexpr int64_t kMostValues = 100'000'000;
  const auto columns = static_cast<int64_t>(simulation::Recorder(scene).Columns(scene.obstacles.size()));
  if (const int64_t most = kMostValues / (columns * (std::llround(scene.time_limit * scene.rate) + 1));
      episodes > most) {
    return BadInput({.key = "record"},
                    fmt::format("a recording holds up to {} numbers: {} episodes of this scene", kMostValues, most));
  }
  return context.reader.database.Read(
      [&](store::Connection& sql) { return store::CheckRecordingName(sql, name, context.reader.name); });
}

absl::StatusOr<std::unique_ptr<simulation::Arbiter>> MakeArbiter(const v1::TrialsOptions& options,
                                                                 const v1::Registration& registration,
                                                                 const std::shared_ptr<const simulation::World>& world,
                                                                 symbolic::Compiler& compiler) {
  const absl::StatusOr<wire::Assistance> assistance = wire::AssistanceOf(options);
  if (!assistance.ok()) return assistance.status();
  absl::StatusOr<std::shared_ptr<const assist::Safeguard>> safeguard = nullptr;
  if (assistance->method == assist::Method::kFilter) {
    safeguard = assist::Safeguard::Create(world, registration.time_scale(), compiler);
    if (!safeguard.ok()) return safeguard.status();
  }
  return assist::MakeArbiter(assistance->method, assistance->options, world, *safeguard, compiler);
}

simulation::Sketch SketchOf(simulation::RecordedEpisode& episode, const model::Scene& scene) {
  simulation::Sketch sketch(scene);
  for (size_t row = 0; row < episode.rows(); ++row) {
    sketch.Add(episode.At(row), episode.Clearance(row), row + 1 == episode.rows());
  }
  return sketch;
}

simulation::Episode FlyEpisode(const simulation::World& world, simulation::Pilot& pilot, simulation::Arbiter& arbiter,
                               const simulation::Conditions& conditions, uint64_t seed, simulation::Sketch* sketch,
                               simulation::Recorder* recorder) {
  if (sketch == nullptr && recorder == nullptr) return RunEpisode(world, pilot, arbiter, conditions, seed);
  simulation::Gauge gauge(world);
  const auto listen = [&](const simulation::Tick& tick, const simulation::Decision* decision,
                          std::span<const double> acted) {
    const double clearance = gauge.Clearance(tick.time, tick.state, tick.obstacles);
    if (sketch != nullptr) sketch->Add(tick, clearance, decision == nullptr);
    if (recorder == nullptr) return;
    recorder->Add({.time = tick.time,
                   .state = tick.state,
                   .applied = acted,
                   .asked = tick.input,
                   .obstacles = tick.obstacles,
                   .reason = decision != nullptr ? NameOf(decision->reason) : "",
                   .clearance = clearance,
                   .certified = decision != nullptr ? static_cast<double>(decision->certified) : NAN});
  };
  const simulation::Episode episode = RunEpisode(world, pilot, arbiter, conditions, seed, listen);
  if (recorder != nullptr) recorder->EndEpisode(NameOf(episode.outcome));
  return episode;
}

}  // namespace understudy::jobs

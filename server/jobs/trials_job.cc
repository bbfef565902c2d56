#include "jobs/trials_job.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "assist/methods.h"
#include "base/stopwatch.h"
#include "jobs/blob_link.h"
#include "jobs/episodes.h"
#include "jobs/policies.h"
#include "jobs/scenes.h"
#include "simulation/normal_stream.h"
#include "simulation/pilots.h"
#include "simulation/recorder.h"
#include "simulation/sketch.h"
#include "wire/cloning.h"
#include "wire/common.h"
#include "wire/recording.h"
#include "wire/trials.h"

namespace understudy::jobs {
namespace {

constexpr int kEpisodesDrawn = 12;
// Fewer ticks are not worth another worker, and more would keep one from other jobs for long.
constexpr int64_t kLeastTicksInPart = 10'000;
constexpr int64_t kMostTicksInPart = 500'000;
constexpr int64_t kMostParts = 1000;
constexpr int64_t kMostBytesInParts = 64 << 20;  // Each holds a copy of the files.

int64_t MostTicks(const model::Scene& scene) { return std::llround(scene.time_limit * scene.rate); }

// Each part's request is the job's own, with its share of the episodes. A recording is written by one worker.
std::vector<store::NewPart> Split(v1::JobRequest request, const model::Scene& scene, int workers) {
  const int64_t episodes = request.trials().options().episodes();
  const int64_t ticks = episodes * MostTicks(scene);
  const int64_t wanted = std::max(std::min<int64_t>(workers, ticks / kLeastTicksInPart), ticks / kMostTicksInPart);
  const int64_t count =
      std::min({wanted, episodes, kMostParts, kMostBytesInParts / static_cast<int64_t>(request.ByteSizeLong())});
  std::vector<store::NewPart> parts;
  if (count <= 1 || request.trials().has_record()) return parts;
  for (int64_t i = 0; i < count; ++i) {
    const int64_t first = episodes * i / count;
    request.mutable_trials()->mutable_options()->set_episodes(static_cast<int>((episodes * (i + 1) / count) - first));
    parts.push_back({.request = request.SerializeAsString(), .first_item = first});
  }
  return parts;
}

class TimedArbiter final : public simulation::Arbiter {
 public:
  explicit TimedArbiter(simulation::Arbiter& inner) : inner_(inner) {}

  simulation::Decision Decide(const simulation::Tick& tick) override {
    const Stopwatch stopwatch;
    const simulation::Decision decision = inner_.Decide(tick);
    seconds_ += stopwatch.Seconds();
    return decision;
  }
  void Reset() override {
    inner_.Reset();
    seconds_ = 0;
  }

  double seconds() const { return seconds_; }  // Of this episode's decisions.

 private:
  simulation::Arbiter& inner_;
  double seconds_ = 0;
};

// What the episodes of a part share.
struct Flight {
  const simulation::World& world;
  simulation::Pilot& pilot;
  TimedArbiter arbiter;
  const v1::TrialsOptions& options;
  std::optional<simulation::Recorder> recorder;
};

void Fly(Flight& flight, int number, v1::TrialsResult& result) {
  std::optional<simulation::Sketch> sketch;
  if (number < kEpisodesDrawn) sketch.emplace(flight.world.scene());
  const simulation::Episode episode =
      FlyEpisode(flight.world, flight.pilot, flight.arbiter,
                 {.delay = flight.options.delay(), .model_error = flight.options.model_error()},
                 simulation::NormalStream({flight.options.seed(), static_cast<uint64_t>(number)}).Bits(),
                 sketch ? &*sketch : nullptr, flight.recorder ? &*flight.recorder : nullptr);

  *result.add_episodes() = wire::ToWire(episode, flight.arbiter.seconds());
  if (!sketch) return;
  v1::TrialsResult::Path& path = *result.add_paths();
  path.set_episode(number);
  *path.mutable_rows() = wire::ToWire(sketch->Rows());
  *path.mutable_obstacles() = wire::ToWire(sketch->Obstacles());
}

absl::StatusOr<std::unique_ptr<simulation::Pilot>> PilotOf(const v1::TrialsRequest& request,
                                                           const simulation::World& world) {
  if (request.has_policy()) return std::make_unique<cloning::PolicyPilot>(wire::FromWire(request.policy()), world);
  return simulation::MakePilot(request.options().pilot(), world);
}

}  // namespace

absl::StatusOr<std::vector<store::NewPart>> PrepareTrials(v1::JobRequest& request, const PrepareContext& context) {
  v1::TrialsRequest& trials = *request.mutable_trials();
  if (!trials.has_scene()) return BadInput({.key = "scene"}, "is missing");
  const absl::StatusOr<model::Scene> scene = ReadScene(trials.scene());
  if (!scene.ok()) return scene.status();
  const absl::StatusOr<wire::Assistance> assistance = wire::Complete(*trials.mutable_options(), *scene);
  if (!assistance.ok()) return assistance.status();
  if (absl::Status status = PinPilot(context.reader, trials, *scene); !status.ok()) return status;
  if (trials.has_record()) {
    absl::Status status = CheckRecording(trials.record(), trials.options().episodes(), *scene, context);
    if (!status.ok()) return status;
  }
  trials.clear_registration();
  if (assistance->method == assist::Method::kFilter) {
    absl::StatusOr<v1::Registration> found =
        Register(context.queue, trials.scene(), context.reader, context.keep_waiting);
    if (!found.ok()) return found.status();
    *trials.mutable_registration() = *std::move(found);
  }
  return Split(request, *scene, context.workers);
}

absl::StatusOr<v1::JobResult> RunTrials(const v1::JobRequest& request, const RunContext& context) {
  const v1::TrialsRequest& trials = request.trials();
  absl::StatusOr<model::Scene> scene = ReadScene(trials.scene());
  if (!scene.ok()) return scene.status();
  const auto world = simulation::World::Create(*scene, context.compiler);
  if (!world.ok()) return world.status();
  const auto pilot = PilotOf(trials, **world);
  if (!pilot.ok()) return pilot.status();
  const auto arbiter = MakeArbiter(trials.options(), trials.registration(), *world, context.compiler);
  if (!arbiter.ok()) return arbiter.status();

  v1::JobResult result;
  const auto first = static_cast<int>(context.part.first_item);
  const int count = trials.options().episodes();
  if (first == 0) *result.mutable_trials() = wire::DescribeTrials(trials, *scene);
  // Parts are merged in order, so the last one's end is the job's number of episodes.
  result.mutable_trials()->mutable_options()->set_episodes(first + count);
  Flight flight{**world, **pilot, TimedArbiter(**arbiter), trials.options()};
  if (trials.has_record()) flight.recorder.emplace(*scene);
  const Stopwatch stopwatch;
  for (int i = 0; i < count; ++i) {
    context.observer({.done = static_cast<double>(i), .total = static_cast<double>(count), .stage = "simulating"});
    Fly(flight, first + i, *result.mutable_trials());
  }
  result.mutable_timing()->set_simulate_seconds(stopwatch.Seconds());
  if (flight.recorder) {
    const recording::Imported recorded = std::move(*flight.recorder).Finish(scene->name, "a simulation");
    wire::SplitRecording(recorded.recording, recorded.summary, SavePiece);
    NameRecording(trials.record());
  }
  return result;
}

}  // namespace understudy::jobs

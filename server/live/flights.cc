#include "live/flights.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <cmath>
#include <utility>

#include "jobs/instruments.h"
#include "jobs/scenes.h"
#include "live/flight.h"
#include "model/limits.h"
#include "simulation/normal_stream.h"
#include "store/recordings.h"
#include "wire/trials.h"

namespace understudy::live {
namespace {

constexpr double kSlowest = 0.05;
constexpr double kFastest = 4;
constexpr double kMostFlownValues = 20'000'000;  // In a free flight's recording, which the server holds in memory.
constexpr int kMostRequestsInTick = 100;         // So that even a flood of them cannot hold a flight still.
constexpr std::chrono::milliseconds kBetweenLooks(200);

absl::Status CheckFlight(const v1::OpenFlight& open, const model::Scene& scene, const store::Reader& owner) {
  if (const double scale = open.time_scale(); scale != 0 && !(scale >= kSlowest && scale <= kFastest)) {
    return BadInput({.key = "time_scale"}, fmt::format("must be from {} to {}", kSlowest, kFastest));
  }
  const double limit = open.time_limit() == 0 ? scene.time_limit : open.time_limit();
  if (!(limit >= 1 / scene.rate && limit <= model::kMaxTimeLimit)) {
    return BadInput({.key = "time_limit"}, fmt::format("must be from one tick to {} s", model::kMaxTimeLimit));
  }
  if (!open.has_record()) return absl::OkStatus();
  const auto columns = static_cast<double>(simulation::Recorder(scene).Columns(scene.obstacles.size()));
  if (const double longest = kMostFlownValues / (columns * scene.rate); limit > longest) {
    return BadInput({.key = "time_limit"},
                    fmt::format("this scene can be recorded for at most {:.0f} s", std::floor(longest)));
  }
  return owner.database.Read(
      [&](store::Connection& sql) { return store::CheckRecordingName(sql, open.record(), owner.name); });
}

// With no methods yet. The options must be complete.
absl::StatusOr<Cockpit::Setup> SetUp(Stages& stages, const model::Scene& scene, const v1::TrialsOptions& options) {
  Cockpit::Setup setup{
      .stage = stages.Of(scene),
      .method = options.assist(),
      .conditions = {.delay = options.delay(), .model_error = options.model_error(), .time_limit = scene.time_limit},
      .seed = options.seed()};
  const auto world = setup.stage->World();
  if (!world.ok()) return world.status();
  setup.world = *world;
  return setup;
}

// Only the filter needs the registration.
absl::Status AddMethod(const v1::TrialsOptions& options, const absl::StatusOr<v1::Registration>& registration,
                       Cockpit::Setup& setup) {
  const absl::StatusOr<wire::Assistance> assistance = wire::AssistanceOf(options);
  if (!assistance.ok()) return assistance.status();
  absl::StatusOr<std::unique_ptr<simulation::Arbiter>> arbiter;
  if (assistance->method != assist::Method::kFilter) {
    arbiter = setup.stage->MakeArbiter(assistance->method, assistance->options);
  } else if (registration.ok()) {
    arbiter = setup.stage->MakeFilter(registration->time_scale());
  } else {
    return registration.status();
  }
  if (!arbiter.ok()) return arbiter.status();
  setup.methods[options.assist()] = *std::move(arbiter);
  return absl::OkStatus();
}

absl::StatusOr<Cockpit::Setup> SetUpTrial(Stages& stages, const store::BegunTrial& trial) {
  const absl::StatusOr<model::Scene> scene = jobs::ReadScene(trial.scene);
  if (!scene.ok()) return scene.status();
  absl::StatusOr<Cockpit::Setup> setup = SetUp(stages, *scene, trial.options);
  if (!setup.ok()) return setup;
  if (absl::Status status = AddMethod(trial.options, trial.registration, *setup); !status.ok()) return status;
  setup->shown = trial.shown.show_interventions() ? Cockpit::Shown::kInterventions : Cockpit::Shown::kNothing;
  setup->record = true;
  return setup;
}

absl::StatusOr<Cockpit::Setup> SetUpFreeFlight(Venue& venue, const v1::OpenFlight& open, store::Reader& owner,
                                               const Station& station) {
  if (!open.has_scene()) return BadInput({.key = "scene"}, "is missing");
  v1::SceneChoice pinned = open.scene();
  if (absl::Status status = jobs::Pin(owner, pinned); !status.ok()) return status;
  const absl::StatusOr<model::Scene> scene = jobs::ReadScene(pinned);
  if (!scene.ok()) return scene.status();
  v1::TrialsOptions options;
  options.set_assist(open.assist());
  options.set_episodes(1);
  options.set_seed(simulation::NormalStream({open.seed(), 0}).Bits());
  if (absl::Status status = wire::Complete(options, *scene).status(); !status.ok()) return status;
  if (absl::Status status = CheckFlight(open, *scene, owner); !status.ok()) return status;

  absl::StatusOr<Cockpit::Setup> setup = SetUp(venue.stages, *scene, options);
  if (!setup.ok()) return setup;
  const auto registration = jobs::Register(venue.queue, pinned, owner, [&] { return station.Gone().empty(); });
  for (const char* method : {"none", "mda", "filter"}) {
    options.set_assist(method);
    if (absl::Status status = AddMethod(options, registration, *setup); !status.ok() && method == setup->method) {
      return status;
    }
  }
  if (open.time_limit() > 0) setup->conditions.time_limit = open.time_limit();
  setup->record = open.has_record();
  return setup;
}

void SendEnded(v1::FlightEnded ended, Station& station) {
  v1::FlyReply reply;
  *reply.mutable_ended() = std::move(ended);
  station.Send(reply);
}

}  // namespace

Flights::Flights(Venue& venue, prometheus::Registry& registry)
    : venue_(venue),
      open_(jobs::AddGauge(registry, "understudy_flights", "Open flights, free ones and trials.")),
      slow_links_(jobs::AddCounter(registry, "understudy_flight_slow_links_total",
                                   "Pauses of flights because the station fell behind.")) {}

absl::Status Flights::Fly(const v1::OpenFlight& open, const std::string& owner, Station& station) {
  store::Reader reader{venue_.queue.database(), owner};
  absl::StatusOr<Cockpit::Setup> setup = SetUpFreeFlight(venue_, open, reader, station);
  if (!setup.ok()) return setup.status();
  Cockpit cockpit(*std::move(setup));
  Flight flight(
      cockpit, {.time_scale = open.time_scale() > 0 ? open.time_scale() : 1, .lockstep = open.lockstep()},
      [&](const v1::FlyReply& reply) { station.Send(reply); }, Flight::Clock::now());
  absl::Status flown = Run(flight, station, nullptr);

  v1::FlightEnded ended = flight.Ended();
  if (const auto recorded = cockpit.Record(ended.outcome()); recorded && cockpit.episode().ticks > 0) {
    const absl::StatusOr<std::string> stored = venue_.archive.StoreEpisode(reader, open.record(), *recorded);
    if (!stored.ok()) return stored.status();
    ended.set_recording(*stored);
  }
  SendEnded(std::move(ended), station);
  return flown;
}

absl::Status Flights::FlyTrial(const std::string& participant, Station& station) {
  const auto trial = venue_.trials.Enter(participant);
  return trial.ok() ? RunTrial(**trial, station) : trial.status();
}

absl::Status Flights::RunTrial(const OpenTrial& open, Station& station) {
  Archive& archive = venue_.archive;
  const absl::StatusOr<store::BegunTrial> trial = archive.BeginTrial(open.participant);
  if (!trial.ok()) return trial.status();
  absl::StatusOr<Cockpit::Setup> setup = SetUpTrial(venue_.stages, *trial);
  if (!setup.ok()) {
    // The cause may name the method.
    spdlog::error("a trial could not be set up: {}", setup.status().ToString());
    archive.InterruptTrial(trial->id, "the server could not set it up").IgnoreError();
    return absl::InternalError("the trial could not be set up; the server's log says why");
  }
  Cockpit cockpit(*std::move(setup));
  Flight flight(
      cockpit, {.time_scale = trial->shown.time_scale(), .trial = true},
      [&](const v1::FlyReply& reply) { station.Send(reply); }, Flight::Clock::now());
  absl::Status flown = Run(flight, station, &open);

  v1::FlightEnded ended = flight.Ended();
  std::optional<recording::Imported> recorded = cockpit.Record(ended.outcome());
  if (!ended.interruption().empty() && cockpit.episode().ticks == 0) recorded.reset();
  absl::Status stored = ended.interruption().empty()
                            ? archive.FinishTrial(trial->id, cockpit.episode(), *std::move(recorded))
                            : archive.InterruptTrial(trial->id, ended.interruption(), std::move(recorded));
  // An interrupted attempt is void even if this fails, as when a later one has marked it already.
  if (!stored.ok() && ended.interruption().empty()) return stored;
  SendEnded(std::move(ended), station);
  return flown;
}

absl::Status Flights::Run(Flight& flight, Station& station, const OpenTrial* trial) {
  open_.Increment();
  absl::Status status;
  bool hurried = false;  // Workers give way to it, as they do to a robot.
  for (int taken = 0; !flight.over();) {
    if (hurried != flight.flying()) venue_.queue.robots() += (hurried = !hurried) ? 1 : -1;
    const v1::FlyRequest* request = station.Receive(std::min(flight.due(), Flight::Clock::now() + kBetweenLooks));
    if (request != nullptr) status = flight.Take(*request, Flight::Clock::now());
    if (!status.ok()) flight.Interrupt("the station sent a bad request");
    if (request != nullptr && ++taken < kMostRequestsInTick) continue;
    taken = 0;
    if (const std::string why = station.Gone(); !why.empty()) flight.Interrupt(why);
    if (trial != nullptr) {
      if (trial->replaced) flight.Interrupt("it was opened again elsewhere");
      if (venue_.trials.draining() && !flight.started()) flight.Interrupt("the server stopped");
    }
    flight.Advance(Flight::Clock::now());
  }
  if (hurried) --venue_.queue.robots();
  slow_links_.Increment(flight.slow_links());
  open_.Decrement();
  return status;
}

}  // namespace understudy::live

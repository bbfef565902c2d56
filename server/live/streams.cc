#include "live/streams.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "assist/methods.h"
#include "jobs/executables.h"
#include "jobs/policies.h"
#include "jobs/scenes.h"
#include "store/recordings.h"
#include "store/restrictions.h"
#include "wire/cloning.h"
#include "wire/plant.h"

namespace understudy::live {
namespace {

constexpr double kLongestBudget = 1;  // Seconds.

assist::MethodOptions OptionsOf(const v1::OpenStream& request) {
  const bool ilqg = request.method() == v1::OpenStream::MDA_ILQG;
  return {.autonomy = ilqg ? assist::AutonomyKind::kIlqg : assist::AutonomyKind::kSac,
          .epsilon = request.has_epsilon() ? std::optional(request.epsilon()) : std::nullopt};
}

absl::Status CheckRequest(const v1::OpenStream& request, const std::string& owner, store::Database& database) {
  if (!request.has_scene() && !request.has_run()) return BadInput({.key = "open"}, "give a scene, or a plan to run");
  if (request.has_policy() && request.has_run())
    return BadInput({.key = "policy"}, "give a policy or a plan, not both");
  if (!v1::OpenStream::Method_IsValid(request.method())) return BadInput({.key = "method"}, "there is no such method");
  if (const double budget = request.run().replan_budget(); !(budget >= 0 && budget <= kLongestBudget)) {
    return BadInput({.key = "replan_budget"}, fmt::format("must be from 0 to {} s", kLongestBudget));
  }
  if (!request.has_scene() && request.idle_control().empty()) {
    return BadInput({.key = "idle_control"}, "without a scene, say what the robot runs until its plan begins");
  }
  if (absl::Status status = assist::CheckOptions(OptionsOf(request)); !status.ok()) return status;
  if (!request.has_record()) return absl::OkStatus();
  return database.Read([&](store::Connection& sql) { return store::CheckRecordingName(sql, request.record(), owner); });
}

absl::Status CheckIdleControl(std::span<const double> control, const model::Plant& plant) {
  if (!AreNumbers(control, plant.controls.size())) {
    return BadInput({.key = "idle_control"}, fmt::format("must be {} finite numbers", plant.controls.size()));
  }
  for (int i = 0; i < control.size(); ++i) {
    const model::Signal& signal = plant.controls[i];
    if (control[i] < signal.min || control[i] > signal.max) {
      return BadInput({.key = "idle_control"},
                      fmt::format("{} must be from {} to {}", signal.name, signal.min, signal.max));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckFit(const jobs::StoredExecutable& stored, const model::Scene& scene) {
  const model::Plant& plant = stored.task.plant;
  const auto alike = [](const auto& a, const auto& b) {
    return std::ranges::equal(a, b, {}, &model::Signal::name, &model::Signal::name);
  };
  if (plant.name != scene.plant.name || !alike(plant.states, scene.plant.states) ||
      !alike(plant.controls, scene.plant.controls)) {
    return BadInput({.key = "scene"}, fmt::format("its plant, '{}', must have the name, states and controls of the "
                                                  "plan's, '{}'",
                                                  scene.plant.name, plant.name));
  }
  const auto rate = &model::Signal::max_rate;
  if (!std::ranges::equal(scene.plant.controls, plant.controls, std::greater_equal(), rate, rate)) {
    return BadInput({.key = "scene"}, "its plant has a lower max_rate than the plan was made for");
  }
  if (scene.rate * stored.plan->longest_period * kRounding < 1) {
    return BadInput({.key = "scene"}, fmt::format("it ticks at {} Hz, but the plan was only verified from {:.4g} Hz",
                                                  scene.rate, 1 / stored.plan->longest_period));
  }
  return absl::OkStatus();
}

absl::Status AddFollower(const v1::OpenStream& request, const jobs::StoredExecutable& stored,
                         const std::filesystem::path& kernel_cache, Driver::Parts& parts) {
  parts.longest_period = stored.plan->longest_period;
  parts.first_control.assign(stored.plan->table.controls.data(),
                             stored.plan->table.controls.data() + stored.plan->control_min.size());
  parts.most_fallback_rows = std::max(parts.most_fallback_rows, static_cast<int>(stored.plan->fallback.times.size()));
  if (request.run().replan_budget() == 0) {
    parts.follower = execution::MakeTracker(stored.plan);
    return absl::OkStatus();
  }
  symbolic::Compiler compiler({.cache_folder = kernel_cache});
  const execution::ReplanOptions options{absl::Seconds(request.run().replan_budget()), request.lockstep()};
  auto replanner = execution::MakeReplanner(stored.plan, stored.task, stored.problem, options, compiler);
  if (!replanner.ok()) return replanner.status();
  parts.follower = *std::move(replanner);
  return absl::OkStatus();
}

v1::Robot IdentityOf(const v1::OpenStream& request, const model::Scene& scene, const std::string& owner) {
  v1::Robot robot;
  robot.set_owner(owner);
  robot.set_scene(scene.name);
  robot.set_plant(scene.plant.name);
  robot.set_rate(scene.rate);
  robot.set_margin(scene.margin);
  robot.set_method(request.method());
  robot.set_lockstep(request.lockstep());
  robot.set_plan_job(request.run().plan().job());
  robot.set_policy(request.policy().name());
  return robot;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Driver>> Streams::Open(const v1::OpenStream& request, const std::string& owner,
                                                      const std::function<bool()>& keep_waiting) {
  if (request.participant().empty()) return Open(request, owner, keep_waiting, nullptr);
  const auto open = venue_.trials.Enter();
  if (!open.ok()) return open.status();
  absl::StatusOr<RobotTrial> trial = BeginRobotTrial(venue_.archive, request, owner);
  if (!trial.ok()) return trial.status();
  trial->open = *open;
  auto driver = Open(trial->request, owner, keep_waiting, &*trial);
  if (!driver.ok()) venue_.archive.InterruptTrial(trial->id, "the robot's stream was refused").IgnoreError();
  return driver;
}

absl::StatusOr<std::unique_ptr<Driver>> Streams::Open(const v1::OpenStream& request, const std::string& owner,
                                                      const std::function<bool()>& keep_waiting,
                                                      const RobotTrial* trial) {
  store::Database& database = venue_.queue.database();
  store::Reader reader{database, owner};
  if (absl::Status status = CheckRequest(request, owner, database); !status.ok()) return status;
  Driver::Parts parts;
  v1::SceneChoice pinned = request.scene();
  std::optional<jobs::StoredExecutable> stored;
  auto lease = leases_.Take([&]() -> absl::StatusOr<std::vector<Revision>> {
    std::vector<Revision> used;
    if (request.has_scene()) {
      if (absl::Status status = jobs::Pin(reader, pinned); !status.ok()) return status;
      used = {{"scene", pinned.name(), pinned.revision()}, {"plant", pinned.plant().name(), pinned.plant().revision()}};
    }
    if (request.has_run()) {
      auto loaded = jobs::LoadExecutable(database, request.run().plan().job(), request.run().plan().index());
      if (!loaded.ok()) return loaded.status();
      stored = *std::move(loaded);
      reader.sources.push_back(store::JobItem(request.run().plan().job()));
      used.push_back({"plant", stored->plant.name(), stored->plant.revision()});
    }
    return used;
  });
  if (!lease.ok()) return lease.status();
  parts.kept.push_back(*std::move(lease));

  // A plan by itself runs in a scene with nothing in it.
  const absl::StatusOr<model::Scene> scene = request.has_scene()
                                                 ? jobs::ReadScene(pinned)
                                                 : model::Scene{.plant = stored->task.plant,
                                                                .rate = 1 / stored->plan->longest_period,
                                                                .plant_text = stored->plant.file().content()};
  if (!scene.ok()) return scene.status();
  if (absl::Status status = CheckSensor(request, *scene); !status.ok()) return status;
  v1::StreamOpened& opened = parts.opened;
  Senses::Options sensing{.measured = !request.full_state() && !scene->plant.measurements.empty(),
                          .plan = stored ? stored->plan.get() : nullptr};
  if (request.has_scene()) {
    if (absl::Status status = stored ? CheckFit(*stored, *scene) : absl::OkStatus(); !status.ok()) return status;
    const absl::StatusOr<v1::Registration> registration = jobs::Register(venue_.queue, pinned, reader, keep_waiting);
    if (!registration.ok()) return registration.status();
    if (absl::Status status = AddArbiters(request, *scene, registration->time_scale(), reader, parts); !status.ok()) {
      return status;
    }
    sensing.time_scale = registration->time_scale();
    pinned.clear_file();
    pinned.mutable_plant()->clear_file();
    *opened.mutable_scene() = pinned;
  }
  if (!request.idle_control().empty()) *opened.mutable_idle_control() = request.idle_control();
  if (absl::Status status = CheckIdleControl(Span(opened.idle_control()), scene->plant); !status.ok()) return status;
  if (stored) {
    if (absl::Status status = AddFollower(request, *stored, venue_.kernel_cache, parts); !status.ok()) return status;
  }
  sensing.most_fallback_rows = parts.most_fallback_rows;
  absl::StatusOr<Senses> senses = Senses::Create(*scene, sensing, {.cache_folder = venue_.kernel_cache});
  if (!senses.ok()) return senses.status();
  parts.senses = *std::move(senses);
  if (sensing.measured) *opened.mutable_measurements() = wire::Columns(scene->plant.measurements);
  parts.least_delay = request.lockstep() ? 0 : scene->delay;
  if (!request.has_sensor()) parts.own_obstacles = OwnObstacles(*scene);
  parts.dead_man = scene->dead_man;
  *opened.mutable_states() = wire::Columns(scene->plant.states);
  *opened.mutable_controls() = wire::Columns(scene->plant.controls);
  opened.set_rate(scene->rate);
  opened.set_dimensions(scene->dimensions);
  opened.set_needs_obstacles(!parts.own_obstacles.complete());
  opened.set_needs_dead_man(scene->dead_man != model::DeadMan::kNone);
  if (request.has_sensor()) parts.scanner.emplace(request.sensor(), opened);
  if (request.has_record() || trial != nullptr) {
    EpisodeWriter writer(venue_.archive, *scene, request.record(), reader);
    if (trial != nullptr) {
      writer.ServeAsTrial(trial->id);
      parts.trial = trial->open;
      *opened.mutable_trial() = trial->shown;
    }
    parts.recorder = std::make_unique<Recorder>(std::move(writer), opened, metrics_);
  }
  if (!request.lockstep()) {
    ++venue_.queue.robots();
    parts.kept.emplace_back(&venue_.queue.robots(), [](std::atomic<int>* robots) { --*robots; });
  }
  parts.vitals = roster_.Enter(IdentityOf(request, *scene, owner));
  return std::make_unique<Driver>(std::move(parts), metrics_);
}

absl::Status Streams::AddArbiters(const v1::OpenStream& request, const model::Scene& scene, double time_scale,
                                  store::Reader& reader, Driver::Parts& parts) {
  const std::shared_ptr<Stage> stage = venue_.stages.Of(scene);
  parts.kept.push_back(stage);
  auto filter = stage->MakeFilter(time_scale);
  if (!filter.ok()) return filter.status();
  parts.filter = *std::move(filter);
  const Vector& rest = (*stage->World())->rest_control();
  parts.opened.mutable_idle_control()->Assign(rest.data(), rest.data() + rest.size());
  if (request.has_policy()) {
    const absl::StatusOr<v1::Policy> policy = jobs::FindPolicy(reader, request.policy(), scene);
    if (!policy.ok()) return policy.status();
    parts.policy = std::make_unique<cloning::PolicyPilot>(wire::FromWire(*policy), **stage->World());
    parts.opened.mutable_policy()->set_name(policy->name());
    parts.opened.mutable_policy()->set_revision(policy->revision());
  }
  if (request.method() == v1::OpenStream::FILTER) return absl::OkStatus();

  parts.unassisted = request.method() == v1::OpenStream::NONE;
  auto arbiter =
      stage->MakeArbiter(parts.unassisted ? assist::Method::kNone : assist::Method::kMda, OptionsOf(request));
  if (!arbiter.ok()) return arbiter.status();
  parts.arbiter = *std::move(arbiter);
  return absl::OkStatus();
}

}  // namespace understudy::live

#include "jobs/scenes.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <utility>

#include "assist/registration.h"
#include "jobs/memo.h"
#include "jobs/tasks.h"
#include "store/jobs.h"
#include "store/registrations.h"
#include "store/results.h"
#include "store/revisions.h"
#include "store/values.h"
#include "wire/common.h"
#include "wire/error.h"

namespace understudy::jobs {
namespace {

using store::Connection;
using store::Remembered;

std::string KeyOf(const v1::SceneChoice& pinned) {
  return store::Digest(fmt::format("{} {}{}", assist::kRegistrationVersion, store::Digest(pinned.file().content()),
                                   store::Digest(pinned.plant().file().content())));
}

// A refusal serves everyone who brings the same texts, so it is made with these in place of their files' names.
std::string SceneAlias(const v1::SceneChoice& pinned) { return fmt::format("<scene {}>", pinned.name()); }
std::string PlantAlias(const v1::SceneChoice& pinned) { return fmt::format("<plant {}>", pinned.plant().name()); }

absl::Status ToStatus(const v1::Error& error, const v1::SceneChoice& pinned, std::string_view reason) {
  const auto named = [&](const std::string& text) {
    return absl::StrReplaceAll(
        text, {{SceneAlias(pinned), pinned.file().name()}, {PlantAlias(pinned), pinned.plant().file().name()}});
  };
  std::map<std::string, std::string> metadata = {{"scene", pinned.name()}};
  for (const auto& [key, value] : error.details(0).info().metadata()) metadata[key] = named(value);
  return wire::Failure(static_cast<absl::StatusCode>(error.code()), reason, named(error.message()), metadata);
}

store::NewJob RegistrationJob(const v1::SceneChoice& pinned, const store::Reader& owner) {
  v1::JobRequest request;
  v1::SceneChoice& scene = *request.mutable_register_scene()->mutable_scene() = pinned;
  scene.mutable_file()->set_name(SceneAlias(pinned));
  scene.mutable_plant()->mutable_file()->set_name(PlantAlias(pinned));
  store::NewJob job{.request = request.SerializeAsString(), .sources = owner.sources};
  job.job.set_kind("register_scene");
  job.job.set_owner(owner.name);
  job.job.set_priority(store::kUrgent);
  job.job.set_title(pinned.name());
  job.job.set_plant(pinned.plant().name());
  job.job.set_plant_revision(pinned.plant().revision());
  return job;
}

// Any other failure, such as a cancellation or a crash, says nothing lasting about the scene.
bool IsRefusal(const v1::Job& job) {
  return job.error().code() == static_cast<int>(absl::StatusCode::kInvalidArgument);
}

// The job that has, or will have, the answer.
absl::StatusOr<int64_t> StartOrJoin(Queue& queue, const v1::SceneChoice& pinned, const store::Reader& owner) {
  const std::string key = KeyOf(pinned);
  Remembered remembered;
  const absl::Status status = queue.dispatcher().OfferUrgent([&](Connection& sql) {
    remembered = store::RecallRegistration(sql, key);
    const absl::StatusOr<v1::Job> job = store::GetJob(sql, remembered.job);
    if (job.ok() && (!job->has_error() || IsRefusal(*job))) return absl::OkStatus();
    remembered.job = store::InsertJob(sql, RegistrationJob(pinned, owner));
    store::RememberRegistration(sql, key, remembered);
    return absl::OkStatus();
  });
  if (!status.ok()) return status;
  return remembered.job;
}

// Copies a finished job's answer to where it outlasts the job.
absl::Status Remember(store::Database& database, const v1::SceneChoice& pinned, const v1::Job& job) {
  Remembered remembered{.job = job.id()};
  if (IsRefusal(job)) {
    remembered.refusal = job.error();
  } else if (job.has_error()) {
    v1::Error error = job.error();
    error.set_message(fmt::format("job {}, the rehearsal of {}: {}", job.id(), pinned.name(), error.message()));
    return ToStatus(error, pinned, error.details(0).info().reason());
  } else {
    const absl::StatusOr<store::FinishedJob> finished = store::ReadFinishedJob(database, job.id());
    if (!finished.ok()) return finished.status();
    remembered.registration = finished->result.registration();
  }
  return database.Write([&, key = KeyOf(pinned)](Connection& sql) {
    store::RememberRegistration(sql, key, remembered);
    return absl::OkStatus();
  });
}

}  // namespace

absl::Status Pin(store::Reader& reader, v1::SceneChoice& scene) {
  if (scene.has_file()) {
    scene.set_revision(0);
  } else {
    absl::StatusOr<v1::Scene> stored = store::Scenes::Get(reader, scene.name(), scene.revision());
    if (!stored.ok()) return stored.status();
    scene.set_revision(stored->revision());
    scene.mutable_file()->Swap(stored->mutable_file());
  }
  const absl::StatusOr<model::SceneHeading> heading = model::ReadSceneHeading(wire::FromWire(scene.file()));
  if (!heading.ok()) return heading.status();
  scene.set_name(heading->name);
  v1::PlantChoice& plant = *scene.mutable_plant();
  return IsChosen(plant) ? Pin(reader, plant) : PinNamed(reader, heading->plant, "scene", plant);
}

absl::StatusOr<model::Scene> ReadScene(const v1::SceneChoice& pinned) {
  static Memo<model::Scene> memo;
  const v1::Source& file = pinned.file();
  const v1::Source& plant = pinned.plant().file();
  return memo.Get({file.name(), file.content(), plant.name(), plant.content()},
                  [&] { return model::ReadScene(wire::FromWire(file), wire::FromWire(plant)); });
}

absl::StatusOr<v1::Registration> Register(Queue& queue, const v1::SceneChoice& pinned, const store::Reader& owner,
                                          const std::function<bool()>& keep_waiting) {
  while (true) {
    const absl::StatusOr<std::optional<v1::Registration>> known = RecallRegistration(queue.database(), pinned);
    if (!known.ok()) return known.status();
    if (const std::optional<v1::Registration>& registration = *known) return *registration;
    const absl::StatusOr<int64_t> id = StartOrJoin(queue, pinned, owner);
    if (!id.ok()) return id.status();
    const absl::StatusOr<v1::Job> job =
        queue.Watch(*id, [&](const v1::Job&) { return !keep_waiting || keep_waiting(); });
    if (!job.ok()) return job.status();
    if (absl::Status status = Remember(queue.database(), pinned, *job); !status.ok()) return status;
  }
}

absl::StatusOr<std::optional<v1::Registration>> RecallRegistration(store::Database& database,
                                                                   const v1::SceneChoice& pinned) {
  return database.Read([&](Connection& sql) -> absl::StatusOr<std::optional<v1::Registration>> {
    const Remembered remembered = store::RecallRegistration(sql, KeyOf(pinned));
    if (remembered.refusal) return ToStatus(*remembered.refusal, pinned, "SCENE_REFUSED");
    return remembered.registration;
  });
}

}  // namespace understudy::jobs

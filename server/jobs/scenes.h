// The scenes that requests hold, and their registration. To use one: Pin it, ReadScene, and for the filter Register.
#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <optional>
#include <string>

#include "jobs/queue.h"
#include "model/scene.h"
#include "store/reader.h"
#include "understudy/v1/scenes.pb.h"

namespace understudy::jobs {

// Copies the names, revisions and files of the scene and its plant into the choice, which then needs no store.
absl::Status Pin(store::Reader& reader, v1::SceneChoice& scene);

// The last few are remembered, so reading one again is cheap.
absl::StatusOr<model::Scene> ReadScene(const v1::SceneChoice& pinned);

// The registration of a valid scene, or its refusal. If neither is remembered, it starts a job for `owner`, or joins
// the one that another caller started, and waits for that. It gives up within a second of `keep_waiting` returning
// false, and the job then goes on for whoever asks next.
absl::StatusOr<v1::Registration> Register(Queue& queue, const v1::SceneChoice& pinned, const store::Reader& owner,
                                          const std::function<bool()>& keep_waiting = nullptr);

// The same without starting or waiting for anything; empty if the scene has not been registered.
absl::StatusOr<std::optional<v1::Registration>> RecallRegistration(store::Database& database,
                                                                   const v1::SceneChoice& pinned);

}  // namespace understudy::jobs

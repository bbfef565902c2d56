#include "jobs/register_job.h"

#include <utility>

#include "base/stopwatch.h"
#include "jobs/scenes.h"
#include "wire/scene.h"

namespace understudy::jobs {

absl::StatusOr<v1::JobResult> RunRegisterScene(const v1::JobRequest& request, const RunContext& context) {
  const Stopwatch stopwatch;
  absl::StatusOr<model::Scene> scene = ReadScene(request.register_scene().scene());
  if (!scene.ok()) return scene.status();
  const auto world = simulation::World::Create(*std::move(scene), context.compiler);
  if (!world.ok()) return world.status();
  const auto registration = assist::Register(*world, context.compiler, context.observer);
  if (!registration.ok()) return registration.status();
  v1::JobResult result;
  *result.mutable_registration() = wire::ToWire(*registration);
  result.mutable_registration()->set_seconds(stopwatch.Seconds());
  return result;
}

}  // namespace understudy::jobs

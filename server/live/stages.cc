#include "live/stages.h"

#include <algorithm>

namespace understudy::live {
namespace {

constexpr size_t kIdleStages = 8;  // Kept for the next stream of their scene.

}  // namespace

absl::StatusOr<std::shared_ptr<const simulation::World>> Stage::World() {
  const absl::MutexLock lock(&mutex_);
  if (!world_) {
    compiler_.emplace(symbolic::CompilerOptions{.cache_folder = kernel_cache_});
    const auto world = simulation::World::Create(scene_, *compiler_);
    if (!world.ok()) return world.status();
    world_ = *world;
  }
  return world_;
}

absl::StatusOr<std::unique_ptr<assist::Filter>> Stage::MakeFilter(double time_scale) {
  const auto world = World();
  if (!world.ok()) return world.status();
  const absl::MutexLock lock(&mutex_);
  if (!safeguard_) {
    const auto safeguard = assist::Safeguard::Create(*world, time_scale, *compiler_);
    if (!safeguard.ok()) return safeguard.status();
    safeguard_ = *safeguard;
  }
  return std::make_unique<assist::Filter>(safeguard_);
}

absl::StatusOr<std::unique_ptr<simulation::Arbiter>> Stage::MakeArbiter(assist::Method method,
                                                                        const assist::MethodOptions& options) {
  const auto world = World();
  if (!world.ok()) return world.status();
  const absl::MutexLock lock(&mutex_);
  return assist::MakeArbiter(method, options, *world, nullptr, *compiler_);
}

const Painter& Stage::painter() {
  std::call_once(painted_, [this] { painter_.emplace(scene_); });
  return *painter_;
}

std::shared_ptr<Stage> Stages::Of(const model::Scene& scene) {
  const absl::MutexLock lock(&mutex_);
  std::shared_ptr<Stage>& entry = stages_[{scene.text, scene.plant_text}];
  if (!entry) entry = std::make_shared<Stage>(scene, kernel_cache_);
  std::shared_ptr<Stage> stage = entry;
  const auto idle = [](const auto& other) { return other.second.use_count() == 1; };
  if (std::ranges::count_if(stages_, idle) > kIdleStages) stages_.erase(std::ranges::find_if(stages_, idle));
  return stage;
}

}  // namespace understudy::live

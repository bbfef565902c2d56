// What the streams, flights and replays of one scene share, so that only the first of them waits for the compiler.
#pragma once

#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "assist/filter.h"
#include "assist/methods.h"
#include "live/painter.h"

namespace understudy::live {

// Each part is made when it is first needed. Any thread may use it.
class Stage {
 public:
  Stage(model::Scene scene, std::filesystem::path kernel_cache)
      : scene_(std::move(scene)), kernel_cache_(std::move(kernel_cache)) {}

  absl::StatusOr<std::shared_ptr<const simulation::World>> World();
  // `time_scale` is that of the scene's registration.
  absl::StatusOr<std::unique_ptr<assist::Filter>> MakeFilter(double time_scale);
  // For any method but the filter.
  absl::StatusOr<std::unique_ptr<simulation::Arbiter>> MakeArbiter(assist::Method method,
                                                                   const assist::MethodOptions& options);
  const Painter& painter();

 private:
  const model::Scene scene_;
  const std::filesystem::path kernel_cache_;
  std::once_flag painted_;
  std::optional<Painter> painter_;

  absl::Mutex mutex_;
  std::optional<symbolic::Compiler> compiler_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<const simulation::World> world_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<const assist::Safeguard> safeguard_ ABSL_GUARDED_BY(mutex_);
};

// Any thread may use it.
class Stages {
 public:
  explicit Stages(std::filesystem::path kernel_cache) : kernel_cache_(std::move(kernel_cache)) {}

  // The same for the same texts of the scene and its plant.
  std::shared_ptr<Stage> Of(const model::Scene& scene);

 private:
  const std::filesystem::path kernel_cache_;
  absl::Mutex mutex_;
  std::map<std::pair<std::string, std::string>, std::shared_ptr<Stage>> stages_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace understudy::live

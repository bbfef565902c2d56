// The `register_scene` job. jobs/scenes.h starts it, and remembers what it finds.
#pragma once

#include "jobs/kinds.h"

namespace understudy::jobs {

absl::StatusOr<v1::JobResult> RunRegisterScene(const v1::JobRequest& request, const RunContext& context);

}  // namespace understudy::jobs

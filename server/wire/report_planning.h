#pragma once

#include <memory>

#include "wire/report.h"

namespace understudy::wire {

// For the result of a `plan` or a `simulate` job, whose first piece is `head`.
std::unique_ptr<Reporter> MakePlanningReporter(const v1::JobResult& head, Reporter::Wanted wanted);

}  // namespace understudy::wire

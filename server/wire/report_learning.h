#pragma once

#include <memory>

#include "wire/report.h"

namespace understudy::wire {

// For the result of a `learn` or a `transfer` job.
std::unique_ptr<Reporter> MakeLearningReporter(Reporter::Wanted wanted);

}  // namespace understudy::wire

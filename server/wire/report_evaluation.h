#pragma once

#include <memory>

#include "wire/report.h"

namespace understudy::wire {

// For the result of an `evaluate` job.
std::unique_ptr<Reporter> MakeEvaluationReporter(Reporter::Wanted wanted);

}  // namespace understudy::wire

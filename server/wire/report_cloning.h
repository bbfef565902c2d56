#pragma once

#include <memory>

#include "wire/report.h"

namespace understudy::wire {

// For the result of a `clone` job.
std::unique_ptr<Reporter> MakeCloningReporter(Reporter::Wanted wanted);

}  // namespace understudy::wire

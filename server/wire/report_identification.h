#pragma once

#include <memory>

#include "wire/report.h"

namespace understudy::wire {

// For the result of an `identify` job.
std::unique_ptr<Reporter> MakeIdentificationReporter(const Reporter::Wanted& wanted);

}  // namespace understudy::wire

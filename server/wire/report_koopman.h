#pragma once

#include <memory>

#include "wire/report.h"

namespace understudy::wire {

// For the result of a `koopman` job.
std::unique_ptr<Reporter> MakeKoopmanReporter(const Reporter::Wanted& wanted);

}  // namespace understudy::wire

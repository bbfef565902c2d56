#pragma once

#include <memory>

#include "wire/report.h"

namespace understudy::wire {

// For a stored recording, whose rows it reads only if figures or CSV are wanted.
std::unique_ptr<Reporter> MakeRecordingReporter(const v1::Recording& recording, Reporter::Wanted wanted);

}  // namespace understudy::wire

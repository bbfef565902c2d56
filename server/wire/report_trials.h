#pragma once

#include <memory>

#include "wire/report.h"

namespace understudy::wire {

// For the result of a `trials` job.
std::unique_ptr<Reporter> MakeTrialsReporter(Reporter::Wanted wanted);
// For that of a `register_scene` job.
std::unique_ptr<Reporter> MakeRegistrationReporter(const v1::Registration& registration);

}  // namespace understudy::wire

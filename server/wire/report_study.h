// The report on a study or a dry run, and its tables for export.
#pragma once

#include <memory>
#include <string>

#include "wire/report.h"

namespace understudy::wire {

std::unique_ptr<Reporter> MakeStudyReporter(const Reporter::Wanted& wanted);

// `name` is an ExportStudyRequest's `table`.
absl::StatusOr<report::Table> TidyTable(const v1::StudyResult& result, const std::string& name);

}  // namespace understudy::wire

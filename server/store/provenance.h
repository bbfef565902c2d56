// Which recordings and jobs hold a participant's data, and what was made from it. For use within a transaction.
//
// A job that reads such a recording, or such a job's result, holds the data, and so does any recording that it stores.
// A withdrawal erases both. Each note also passes on what restrictions.h describes.
#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <string_view>

#include "store/connection.h"

namespace understudy::store {

bool HoldsStudyData(Connection& sql, int64_t job);
// Refuses to delete or replace the recording of a participant's trial.
absl::Status CheckNotOfTrial(Connection& sql, int64_t blob, std::string_view name);

void NoteTrialRecording(Connection& sql, int64_t blob, std::string_view participant, std::string_view study);
void NoteJobReads(Connection& sql, int64_t job, int64_t blob);
void NoteJobReadsResult(Connection& sql, int64_t job, int64_t source);
void NoteJobStores(Connection& sql, int64_t job, int64_t blob);
// For what a withdrawal lists and keeps: `kind` is "plant" or "policy".
void NoteProduct(Connection& sql, int64_t job, std::string_view kind, std::string_view name, int revision);

}  // namespace understudy::store

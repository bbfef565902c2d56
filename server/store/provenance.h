// Which recordings and jobs hold a participant's data, and what was made from it. For use within a transaction.
//
// A job that reads such a recording, or such a job's result, holds the data, and so does any recording that it stores.
// Only those who are members of every study concerned may see either, and a withdrawal erases both.
#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <string_view>

#include "store/connection.h"

namespace understudy::store {

// Conditions on a row of `recordings` and of `jobs`. Each has one `?`, for the reader's name.
inline constexpr std::string_view kRecordingIsOpen =
    "NOT EXISTS (SELECT 1 FROM participant_blobs AS held WHERE held.blob = recordings.blob AND held.study NOT IN "
    "(SELECT study FROM study_members WHERE member = ?))";
inline constexpr std::string_view kJobIsOpen =
    "NOT EXISTS (SELECT 1 FROM participant_jobs AS held WHERE held.job = jobs.id AND held.study NOT IN "
    "(SELECT study FROM study_members WHERE member = ?))";

// Fails with NOT_MEMBER if the job is hidden from the reader.
absl::Status CheckJobIsOpen(Connection& sql, int64_t job, std::string_view reader);
bool HoldsStudyData(Connection& sql, int64_t job);
// Refuses to delete or replace the recording of a participant's trial.
absl::Status CheckNotOfTrial(Connection& sql, int64_t blob, std::string_view name);

void NoteTrialRecording(Connection& sql, int64_t blob, std::string_view participant, std::string_view study);
void NoteJobReads(Connection& sql, int64_t job, int64_t blob);
void NoteJobReadsResult(Connection& sql, int64_t job, int64_t source);
void NoteJobStores(Connection& sql, int64_t job, int64_t blob);
// For what a withdrawal lists and keeps: `kind` is "plant" or "policy", and `name` is NAME@REVISION.
void NoteProduct(Connection& sql, int64_t job, std::string_view kind, std::string_view name);

}  // namespace understudy::store

#include "store/provenance.h"

#include <fmt/format.h>

#include "wire/error.h"

namespace understudy::store {

absl::Status CheckJobIsOpen(Connection& sql, int64_t job, std::string_view reader) {
  const std::string hidden = fmt::format("SELECT COUNT(*) FROM jobs WHERE id = ? AND NOT ({})", kJobIsOpen);
  if (sql.Number(hidden, {job, reader}) == 0) return absl::OkStatus();
  return wire::Failure(absl::StatusCode::kPermissionDenied, "NOT_MEMBER",
                       fmt::format("job {} holds data of a study that '{}' is not a member of", job, reader),
                       {{"job", std::to_string(job)}});
}

bool HoldsStudyData(Connection& sql, int64_t job) {
  return sql.Number("SELECT COUNT(*) FROM participant_jobs WHERE job = ?", {job}) > 0;
}

absl::Status CheckNotOfTrial(Connection& sql, int64_t blob, std::string_view name) {
  if (sql.Number("SELECT COUNT(*) FROM participant_blobs WHERE blob = ? AND job = 0", {blob}) == 0) {
    return absl::OkStatus();
  }
  return wire::Failure(absl::StatusCode::kFailedPrecondition, "RECORDING_OF_TRIAL",
                       fmt::format("'{}' is the record of a study's trial, which only a withdrawal erases", name),
                       {{"recording", std::string(name)}});
}

void NoteTrialRecording(Connection& sql, int64_t blob, std::string_view participant, std::string_view study) {
  sql.Execute("INSERT INTO participant_blobs (blob, participant, study, job) VALUES (?, ?, ?, 0)",
              {blob, participant, study});
}

void NoteJobReads(Connection& sql, int64_t job, int64_t blob) {
  sql.Execute(
      "INSERT INTO participant_jobs (job, participant, study) SELECT CAST(? AS BIGINT), participant, study "
      "FROM participant_blobs WHERE blob = ? ON CONFLICT DO NOTHING",
      {job, blob});
}

void NoteJobReadsResult(Connection& sql, int64_t job, int64_t source) {
  sql.Execute(
      "INSERT INTO participant_jobs (job, participant, study) SELECT CAST(? AS BIGINT), participant, study "
      "FROM participant_jobs WHERE job = ? ON CONFLICT DO NOTHING",
      {job, source});
}

void NoteJobStores(Connection& sql, int64_t job, int64_t blob) {
  sql.Execute(
      "INSERT INTO participant_blobs (blob, participant, study, job) SELECT CAST(? AS BIGINT), participant, study, job "
      "FROM participant_jobs WHERE job = ?",
      {blob, job});
}

void NoteProduct(Connection& sql, int64_t job, std::string_view kind, std::string_view name) {
  sql.Execute(
      "INSERT INTO participant_products (participant, kind, name, job) "
      "SELECT participant, CAST(? AS TEXT), CAST(? AS TEXT), job FROM participant_jobs WHERE job = ?",
      {kind, name, job});
}

}  // namespace understudy::store

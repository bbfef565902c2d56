#include "store/provenance.h"

#include <fmt/format.h>

#include "store/restrictions.h"
#include "wire/error.h"

namespace understudy::store {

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
  sql.Execute("INSERT INTO participant_blobs (blob, participant, job) VALUES (?, ?, 0)", {blob, participant});
  Restrict(sql, BlobItem(blob), study);
}

void NoteJobReads(Connection& sql, int64_t job, int64_t blob) {
  sql.Execute(
      "INSERT INTO participant_jobs (job, participant) SELECT CAST(? AS BIGINT), participant "
      "FROM participant_blobs WHERE blob = ? ON CONFLICT DO NOTHING",
      {job, blob});
  Inherit(sql, JobItem(job), {{BlobItem(blob)}});
}

void NoteJobReadsResult(Connection& sql, int64_t job, int64_t source) {
  sql.Execute(
      "INSERT INTO participant_jobs (job, participant) SELECT CAST(? AS BIGINT), participant "
      "FROM participant_jobs WHERE job = ? ON CONFLICT DO NOTHING",
      {job, source});
  Inherit(sql, JobItem(job), {{JobItem(source)}});
}

void NoteJobStores(Connection& sql, int64_t job, int64_t blob) {
  sql.Execute(
      "INSERT INTO participant_blobs (blob, participant, job) SELECT CAST(? AS BIGINT), participant, job "
      "FROM participant_jobs WHERE job = ?",
      {blob, job});
  Inherit(sql, BlobItem(blob), {{JobItem(job)}});
}

void NoteProduct(Connection& sql, int64_t job, std::string_view kind, std::string_view name, int revision) {
  sql.Execute(
      "INSERT INTO participant_products (participant, kind, name, job) "
      "SELECT participant, CAST(? AS TEXT), CAST(? AS TEXT), job FROM participant_jobs WHERE job = ?",
      {kind, fmt::format("{}@{}", name, revision), job});
  Inherit(sql, RevisionItem(kind, name, revision), {{JobItem(job)}});
}

}  // namespace understudy::store

#include "store/jobs.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "store/blobs.h"
#include "store/chunks.h"
#include "store/parts.h"
#include "store/provenance.h"
#include "store/restrictions.h"
#include "store/shares.h"
#include "store/values.h"
#include "wire/error.h"

namespace understudy::store {
namespace {

std::vector<v1::Job> Select(Connection& sql, std::string_view condition, Arguments arguments) {
  using Int = int64_t;
  using Text = std::string;
  const std::string query = fmt::format(
      "SELECT id, owner, request_id, kind, title, plant, plant_revision, priority, state, parts, parts_done, attempts, "
      "created, started, ended, error FROM jobs WHERE {}",
      condition);
  std::vector<v1::Job> jobs;
  for (const auto& [id, owner, request_id, kind, title, plant, plant_revision, priority, state, parts, parts_done,
                    attempts, created, started, ended, error] :
       sql.Rows<Int, Text, Text, Text, Text, Text, Int, Int, Int, Int, Int, Int, Int, Int, Int, Text>(query,
                                                                                                      arguments)) {
    v1::Job& job = jobs.emplace_back();
    job.set_id(id);
    job.set_owner(owner);
    job.set_request_id(request_id);
    job.set_kind(kind);
    job.set_title(title);
    job.set_plant(plant);
    job.set_plant_revision(static_cast<int>(plant_revision));
    job.set_priority(static_cast<int>(priority));
    job.set_state(static_cast<v1::Job::State>(state));
    job.set_done(ended != 0);
    job.set_parts(static_cast<int>(parts));
    job.mutable_progress()->set_fraction(static_cast<double>(parts_done) / static_cast<double>(parts));
    job.set_attempts(static_cast<int>(attempts));
    *job.mutable_create_time() = ToTimestamp(created);
    if (started != 0) *job.mutable_start_time() = ToTimestamp(started);
    if (ended != 0) *job.mutable_end_time() = ToTimestamp(ended);
    if (!error.empty()) *job.mutable_error() = Parse<v1::Error>(error);
  }
  return jobs;
}

absl::Status JobFailure(absl::StatusCode code, std::string_view reason, int64_t id, std::string_view cause) {
  return wire::Failure(code, reason, fmt::format("job {} {}", id, cause), {{"job", std::to_string(id)}});
}

absl::Status NotFound(int64_t id) {
  return JobFailure(absl::StatusCode::kNotFound, "JOB_NOT_FOUND", id, "does not exist");
}

}  // namespace

int64_t InsertJob(Connection& sql, const NewJob& job) {
  const v1::Job& row = job.job;
  const int64_t parts = std::max<int64_t>(1, std::ssize(job.parts));
  const int64_t id = sql.Number(
      "INSERT INTO jobs (owner, request_id, request_digest, kind, title, plant, plant_revision, priority, state, "
      "parts, created) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
      {row.owner(), row.request_id(), Bytes{job.request_digest}, row.kind(), row.title(), row.plant(),
       row.plant_revision(), row.priority(), v1::Job::QUEUED, parts, Now()});
  PutChunk(sql, {.job = id, .role = ChunkRole::kRequest}, job.request);
  for (const int64_t blob : job.blobs) UseBlob(sql, id, blob);
  for (const int64_t source : job.jobs) NoteJobReadsResult(sql, id, source);
  Inherit(sql, JobItem(id), job.sources);
  const std::string share = row.priority() == kUrgent ? kUrgentShare : row.owner();
  JoinShares(sql, share);
  for (int64_t part = 0; part < parts; ++part) {
    const bool whole = job.parts.empty();
    sql.Execute("INSERT INTO parts (job, part, first_item, owner, priority, turn) VALUES (?, ?, ?, ?, ?, ?)",
                {id, part, whole ? 0 : job.parts[part].first_item, share, row.priority(), part == 0 ? 0 : 1});
    if (!whole) PutChunk(sql, {.job = id, .role = ChunkRole::kPartRequest, .part = part}, job.parts[part].request);
  }
  return id;
}

absl::StatusOr<int64_t> FindTwin(Connection& sql, const NewJob& job) {
  if (job.job.request_id().empty()) return 0;
  const auto twin = sql.Row<int64_t, std::string>(
      "SELECT id, request_digest FROM jobs WHERE owner = ? AND request_id = ? AND request_id <> ''",
      {job.job.owner(), job.job.request_id()});
  if (!twin) return 0;
  const auto& [id, digest] = *twin;
  if (digest != job.request_digest) {
    return JobFailure(absl::StatusCode::kAlreadyExists, "REQUEST_ID_REUSED", id,
                      "already has this request id, for a different request");
  }
  if (absl::Status open = CheckJobIsOpen(sql, id, job.job.owner()); !open.ok()) return open;
  return id;
}

absl::StatusOr<v1::Job> GetJob(Connection& sql, int64_t id) {
  std::vector<v1::Job> jobs = Select(sql, "id = ?", {id});
  if (jobs.empty()) return NotFound(id);
  return std::move(jobs[0]);
}

absl::StatusOr<v1::Job> GetJobWithRequest(Connection& sql, int64_t id) {
  absl::StatusOr<v1::Job> job = GetJob(sql, id);
  if (!job.ok()) return job;
  *job->mutable_request() = Parse<v1::JobRequest>(GetChunk(sql, {.job = id, .role = ChunkRole::kRequest}).value_or(""));
  return job;
}

std::string OwnerOfJob(Connection& sql, int64_t id) {
  return std::get<0>(sql.Rows<std::string>("SELECT owner FROM jobs WHERE id = ?", {id}).at(0));
}

absl::StatusOr<v1::JobResult> GetResultHead(Connection& sql, int64_t id) {
  const auto row = sql.Row<int64_t, std::string>("SELECT state, result_head FROM jobs WHERE id = ?", {id});
  if (!row) return NotFound(id);
  const auto& [state, head] = *row;
  if (state != v1::Job::SUCCEEDED) {
    return JobFailure(absl::StatusCode::kFailedPrecondition, "JOB_HAS_NO_RESULT", id,
                      "has no result: its state is " + v1::Job::State_Name(static_cast<v1::Job::State>(state)));
  }
  return Parse<v1::JobResult>(head);
}

std::vector<v1::Job> ListJobs(Connection& sql, v1::Job::State state, int64_t before, int limit,
                              const std::string& reader) {
  const std::string page = fmt::format("id < ? AND {} ORDER BY id DESC LIMIT ?", JobIsOpen());
  if (state == v1::Job::STATE_UNSPECIFIED) return Select(sql, page, {before, reader, limit});
  return Select(sql, "state = ? AND " + page, {state, before, reader, limit});
}

std::optional<std::string> AbortJob(Connection& sql, int64_t id, v1::Job::State state, const v1::Error& error) {
  const auto kind =
      sql.Row<std::string>("UPDATE jobs SET state = ?, ended = ?, error = ? WHERE id = ? AND ended = 0 RETURNING kind",
                           {state, Now(), Bytes{error.SerializeAsString()}, id});
  if (!kind) return std::nullopt;
  for (const auto& [share, claimed] :
       sql.Rows<std::string, int64_t>("DELETE FROM parts WHERE job = ? RETURNING owner, claimed", {id})) {
    if (claimed != 0) ChargeShare(sql, share, claimed);
  }
  DiscardChunks(sql, id, ChunkRole::kPartRequest);
  return std::get<0>(*kind);
}

absl::Status DeleteJob(Connection& sql, int64_t id) {
  const absl::StatusOr<v1::Job> job = GetJob(sql, id);
  if (!job.ok()) return job.status();
  if (!job->done()) {
    return JobFailure(absl::StatusCode::kFailedPrecondition, "JOB_NOT_DONE", id, "is not done: cancel it first");
  }
  sql.Execute("DELETE FROM jobs WHERE id = ?", {id});
  DiscardChunks(sql, id, ChunkRole::kRequest);
  return absl::OkStatus();
}

}  // namespace understudy::store

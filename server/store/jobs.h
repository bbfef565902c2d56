// Jobs as their users see them. For use within a transaction, so that a caller can combine these in one commit.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <vector>

#include "store/connection.h"
#include "understudy/v1/jobs.pb.h"

namespace understudy::store {

struct NewPart {
  std::string request;     // A JobRequest.
  int64_t first_item = 0;  // See PartOfJob.
};

struct NewJob {
  v1::Job job;                       // Its owner, request id, priority, kind, title and plant.
  std::string request_digest;        // Of the request as the client sent it. Needed only with a request id.
  std::string request;               // The JobRequest to run.
  std::vector<NewPart> parts;        // None for a job that runs whole.
  std::vector<int64_t> blobs;        // The uploads and recordings that it reads.
  std::vector<int64_t> jobs;         // Those whose results it reads.
  std::vector<std::string> sources;  // Its Reader's.
};

// Returns the job's id.
int64_t InsertJob(Connection& sql, const NewJob& job);

// The id of the job that already has this one's owner and request id, or 0. Fails if its request was another, or
// if the owner may no longer see it.
absl::StatusOr<int64_t> FindTwin(Connection& sql, const NewJob& job);

// Progress counts whole parts.
absl::StatusOr<v1::Job> GetJob(Connection& sql, int64_t id);
absl::StatusOr<v1::Job> GetJobWithRequest(Connection& sql, int64_t id);
// Of a job that exists.
std::string OwnerOfJob(Connection& sql, int64_t id);
// What a result has besides its chunks. Fails unless the job has succeeded.
absl::StatusOr<v1::JobResult> GetResultHead(Connection& sql, int64_t id);

// The jobs with ids below `before` that `reader` may see, newest first; in any state if `state` is unspecified.
std::vector<v1::Job> ListJobs(Connection& sql, v1::Job::State state, int64_t before, int limit,
                              const std::string& reader);

// Ends a job as FAILED or CANCELLED, and revokes its claims. Returns its kind, or nothing if it is done or missing.
std::optional<std::string> AbortJob(Connection& sql, int64_t id, v1::Job::State state, const v1::Error& error);

// Refuses a job that is not done.
absl::Status DeleteJob(Connection& sql, int64_t id);

}  // namespace understudy::store

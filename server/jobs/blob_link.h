// How a worker, which has no database, reads and writes blobs through the server.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string>

#include "jobs/link.h"
#include "store/database.h"
#include "understudy/v1/jobs.pb.h"

namespace understudy::jobs {

// In a worker: a chunk of a blob that the job has pinned; empty past the last.
std::string FetchChunk(int64_t blob, int64_t number);

// In a worker: the pieces of the job's recording, and then its name. It is stored if and when the job succeeds.
void SavePiece(const v1::RecordingPiece& piece);
void NameRecording(const v1::RecordingName& name);

// The server's end, for one attempt at a part. A failure is the job's.
class BlobServer {
 public:
  BlobServer(store::Database& database, const store::Claim& claim) : database_(database), claim_(claim) {}

  static bool Takes(Signal signal);
  absl::Status Serve(const Frame& frame, int socket);

  // In the transaction that finishes the part: stores the recording, if there is one, and adds it to the result.
  absl::Status Publish(store::Connection& sql, v1::JobResult& head) const;
  // Whether there is anything to publish.
  bool named() const { return name_.has_value(); }

 private:
  absl::Status Save(const std::string& piece);

  store::Database& database_;
  store::Claim claim_;
  int64_t blob_ = 0;
  std::optional<v1::RecordingName> name_;
};

}  // namespace understudy::jobs

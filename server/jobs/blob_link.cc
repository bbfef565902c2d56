#include "jobs/blob_link.h"

#include <unistd.h>

#include <cstring>

#include "store/blobs.h"
#include "store/recordings.h"

namespace understudy::jobs {
namespace {

struct ChunkAddress {
  int64_t blob = 0;
  int64_t number = 0;
};

// A worker has nothing left to do once its server is gone.
void TellServer(Signal signal, std::string_view message) {
  if (!Send(kWorkerSocket, {.signal = signal}, message)) _exit(0);
}

}  // namespace

std::string FetchChunk(int64_t blob, int64_t number) {
  const ChunkAddress address{blob, number};
  TellServer(Signal::kFetch, {reinterpret_cast<const char*>(&address), sizeof(address)});
  std::optional<Frame> reply = Receive(kWorkerSocket);
  if (!reply) _exit(0);
  return std::move(reply->message);
}

void SavePiece(const v1::RecordingPiece& piece) { TellServer(Signal::kSave, piece.SerializeAsString()); }

void NameRecording(const v1::RecordingName& name) { TellServer(Signal::kName, name.SerializeAsString()); }

bool BlobServer::Takes(Signal signal) {
  return signal == Signal::kFetch || signal == Signal::kSave || signal == Signal::kName;
}

absl::Status BlobServer::Serve(const Frame& frame, int socket) {
  if (frame.signal == Signal::kSave) return Save(frame.message);
  if (frame.signal == Signal::kName) {
    name_.emplace().ParseFromString(frame.message);
    return absl::OkStatus();
  }
  ChunkAddress address;
  std::memcpy(&address, frame.message.data(), std::min(frame.message.size(), sizeof(address)));
  const absl::StatusOr<std::string> chunk =
      database_.Read([&](store::Connection& sql) { return store::GetBlobChunk(sql, address.blob, address.number); });
  if (chunk.ok()) Send(socket, {.signal = Signal::kFetch}, *chunk);
  return chunk.status();
}

absl::Status BlobServer::Save(const std::string& piece) {
  return database_.Write([&](store::Connection& sql) {
    if (!store::Holds(sql, claim_)) return absl::OkStatus();
    if (blob_ == 0) {
      blob_ = store::CreateBlob(sql, 0);
      store::UseBlob(sql, claim_.job, blob_);
    }
    return store::AppendToBlob(sql, blob_, piece);
  });
}

absl::Status BlobServer::Publish(store::Connection& sql, v1::JobResult& head) const {
  if (!name_ || !store::Holds(sql, claim_)) return absl::OkStatus();
  absl::StatusOr<v1::Recording> recording = store::AddRecording(sql, claim_.job, blob_, *name_);
  if (!recording.ok()) return recording.status();
  *head.mutable_recording() = *std::move(recording);
  return absl::OkStatus();
}

}  // namespace understudy::jobs

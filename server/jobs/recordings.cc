#include "jobs/recordings.h"

#include <fmt/format.h>

#include "jobs/blob_link.h"
#include "store/blobs.h"
#include "store/recordings.h"
#include "wire/error.h"
#include "wire/recording.h"
#include "wire/walk.h"

namespace understudy::jobs {
namespace {

constexpr int kMostInputs = 10'000;
constexpr size_t kLongestFileName = 1000;

absl::StatusOr<store::BlobInfo> Locate(store::Database& database, const v1::RecordingChoice& input,
                                       const std::string& reader) {
  if (input.upload().empty()) {
    const absl::StatusOr<v1::Recording> stored = store::GetRecording(database, input.name(), reader);
    if (!stored.ok()) return stored.status();
    return store::BlobInfo{stored->id(), stored->size()};
  }
  if (input.name().empty() || input.name().size() > kLongestFileName) {
    return BadInput({.key = "inputs"}, fmt::format("an upload needs a name of 1 to {} bytes", kLongestFileName));
  }
  const auto upload = database.Read([&](store::Connection& sql) { return store::FindUpload(sql, input.upload()); });
  return upload.ok() ? upload : wire::AtPlace(upload.status(), {.file = input.name()});
}

absl::Status PinSet(store::Database& database, v1::RecordingSet& set, store::NewJob& job) {
  if (set.inputs().empty() || set.inputs_size() > kMostInputs) {
    return BadInput({.key = "inputs"}, fmt::format("give from 1 to {} files or recordings", kMostInputs));
  }
  for (v1::RecordingChoice& input : *set.mutable_inputs()) {
    const absl::StatusOr<store::BlobInfo> blob = Locate(database, input, job.job.owner());
    if (!blob.ok()) return blob.status();
    input.set_pinned_id(blob->id);
    input.set_pinned_size(blob->size);
    job.blobs.push_back(blob->id);
  }
  if (job.job.title().empty()) job.job.set_title(set.inputs(0).name());
  return recording::Validate(wire::FromWire(set.options()));
}

absl::StatusOr<recording::Recording> Load(const v1::RecordingChoice& input) {
  recording::Recording loaded{.name = input.name()};
  v1::RecordingPiece piece;
  for (int64_t number = 0;; ++number) {
    const std::string chunk = FetchChunk(input.pinned_id(), number);
    if (chunk.empty()) return loaded;
    if (!piece.ParseFromString(chunk))
      return absl::DataLossError(fmt::format("the recording '{}' is damaged", input.name()));
    wire::AddPiece(piece, loaded);
  }
}

}  // namespace

absl::Status PinRecordings(store::Database& database, v1::JobRequest& request, store::NewJob& job) {
  absl::Status status;
  wire::Walk(request, [&](google::protobuf::Message& message) {
    auto* set = google::protobuf::DynamicCastToGenerated<v1::RecordingSet>(&message);
    if (status.ok() && set != nullptr) status = PinSet(database, *set, job);
    return status.ok() && set == nullptr;
  });
  return status;
}

absl::StatusOr<recording::Imported> ReadRecordings(const v1::RecordingSet& set, const model::Plant* plant,
                                                   const Observer& observer) {
  std::vector<recording::Input> inputs;
  for (const v1::RecordingChoice& input : set.inputs()) {
    if (input.upload().empty()) {
      absl::StatusOr<recording::Recording> loaded = Load(input);
      if (!loaded.ok()) return loaded.status();
      inputs.emplace_back(*std::move(loaded));
    } else {
      auto next = [blob = input.pinned_id(), number = int64_t{0}]() mutable { return FetchChunk(blob, number++); };
      inputs.emplace_back(recording::InputFile{input.name(), static_cast<size_t>(input.pinned_size()), next});
    }
  }
  return recording::Import(std::move(inputs), plant, wire::FromWire(set.options()), observer);
}

}  // namespace understudy::jobs

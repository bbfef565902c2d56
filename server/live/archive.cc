#include "live/archive.h"

#include <memory>
#include <utility>

#include "store/recordings.h"
#include "store/restrictions.h"

namespace understudy::live {
namespace {

constexpr size_t kBytesBesideRows = 16 << 10;

// Roughly what it takes in memory.
size_t BytesOf(const recording::Recording& recording) {
  return kBytesBesideRows + recording.scene.size() + recording.plant.size() +
         (recording.times.size() * (recording.columns.size() + 1) * sizeof(double));
}

}  // namespace

absl::StatusOr<std::string> Archive::StoreEpisode(const store::Reader& owner, v1::RecordingName name,
                                                  const recording::Imported& recorded) {
  if (name.if_taken() != v1::RecordingName::REPLACE) name.set_if_taken(v1::RecordingName::NUMBER);
  // What the last try stored. If the connection broke during its commit, only the database knows whether it did.
  const auto stored = std::make_shared<absl::StatusOr<v1::Recording>>();
  const absl::Status status =
      backlog_.Run(BytesOf(recorded.recording), [this, owner, name, stored, chunks = store::ChunksOf(recorded)] {
        return database_.Write([&](store::Connection& sql) {
          if (stored->ok() && store::IsStored(sql, **stored)) return absl::OkStatus();
          *stored = store::StoreRecording(sql, owner.name, chunks, name);
          if (stored->ok()) store::Inherit(sql, store::BlobItem((*stored)->id()), owner.sources);
          return stored->status();
        });
      });
  if (!status.ok()) return status;
  return (*stored)->name();
}

absl::StatusOr<store::BegunTrial> Archive::BeginTrial(const std::string& participant, const std::string& robot) {
  if (absl::Status status = backlog_.Flush(); !status.ok()) return status;
  return store::BeginTrial(database_, participant, robot);
}

absl::Status Archive::FinishTrial(int64_t id, const simulation::Episode& episode, recording::Imported recorded) {
  const size_t bytes = BytesOf(recorded.recording);
  return backlog_.Run(bytes, [this, id, episode, recorded = std::move(recorded)] {
    return store::FinishTrial(database_, id, episode, recorded);
  });
}

absl::Status Archive::InterruptTrial(int64_t id, std::string why, std::optional<recording::Imported> recorded) {
  const size_t bytes = recorded ? BytesOf(recorded->recording) : kBytesBesideRows;
  return backlog_.Run(bytes, [this, id, why = std::move(why), recorded = std::move(recorded)] {
    return store::InterruptTrial(database_, id, why, recorded ? &*recorded : nullptr);
  });
}

}  // namespace understudy::live

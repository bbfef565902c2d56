#include "jobs/import_job.h"

#include "jobs/blob_link.h"
#include "jobs/recordings.h"
#include "store/recordings.h"
#include "wire/common.h"
#include "wire/recording.h"

namespace understudy::jobs {

absl::StatusOr<std::vector<store::NewPart>> PrepareImport(v1::JobRequest& request, const PrepareContext& context) {
  v1::ImportRecordingRequest& import = *request.mutable_import_recording();
  if (!import.has_recordings()) return BadInput({.key = "recordings"}, "is missing");
  v1::RecordingName& name = *import.mutable_store_as();
  if (name.name().empty()) {
    name.set_name(store::RecordingNameFor(import.recordings().inputs(0).name()));
    if (name.if_taken() == v1::RecordingName::FAIL) name.set_if_taken(v1::RecordingName::NUMBER);
  }
  const absl::Status allowed = context.reader.database.Read(
      [&](store::Connection& sql) { return store::CheckRecordingName(sql, name, context.reader.name); });
  if (!allowed.ok()) return allowed;
  return std::vector<store::NewPart>();
}

absl::StatusOr<v1::JobResult> RunImport(const v1::JobRequest& request, const RunContext& context) {
  const v1::ImportRecordingRequest& import = request.import_recording();
  absl::StatusOr<model::Plant> plant;
  if (import.has_plant()) {
    plant = model::ReadPlant(wire::FromWire(import.plant().file()));
    if (!plant.ok()) return plant.status();
  }
  const absl::StatusOr<recording::Imported> imported =
      ReadRecordings(import.recordings(), import.has_plant() ? &*plant : nullptr, context.observer);
  if (!imported.ok()) return imported.status();
  wire::SplitRecording(imported->recording, imported->summary, [&](const v1::RecordingPiece& piece) {
    context.observer({.done = 1, .total = 1, .stage = "storing"});
    SavePiece(piece);
  });
  NameRecording(import.store_as());
  return v1::JobResult();
}

}  // namespace understudy::jobs

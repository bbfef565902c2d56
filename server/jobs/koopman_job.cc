#include "jobs/koopman_job.h"

#include "base/stopwatch.h"
#include "jobs/recordings.h"
#include "koopman/plant_file.h"
#include "store/revisions.h"
#include "wire/common.h"
#include "wire/koopman.h"
#include "wire/recording.h"

namespace understudy::jobs {

absl::StatusOr<std::vector<store::NewPart>> PrepareKoopman(v1::JobRequest& request, const PrepareContext& context) {
  const v1::KoopmanRequest& asked = request.koopman();
  if (!asked.has_recordings()) return BadInput({.key = "recordings"}, "is missing");
  if (asked.has_plant() == !asked.states().empty() || (asked.has_plant() && !asked.controls().empty())) {
    return BadInput({.key = "states"},
                    "name either the columns that are states and controls, or a plant that has them");
  }
  if (absl::Status status = koopman::Validate(wire::FromWire(asked)); !status.ok()) return status;
  const absl::Status allowed = context.reader.database.Read(
      [&](store::Connection& sql) { return store::Plants::CheckMayChange(sql, asked.name(), context.reader.name); });
  if (!allowed.ok()) return allowed;
  return std::vector<store::NewPart>();
}

absl::StatusOr<v1::JobResult> RunKoopman(const v1::JobRequest& request, const RunContext& context) {
  const v1::KoopmanRequest& asked = request.koopman();
  const std::vector states(asked.states().begin(), asked.states().end());
  const std::vector controls(asked.controls().begin(), asked.controls().end());
  absl::StatusOr<Source> outline = wire::FromWire(asked.plant().file());
  if (!asked.has_plant()) {
    const auto plain = ReadRecordings(asked.recordings(), nullptr, context.observer);
    outline = plain.ok() ? koopman::Outline(plain->recording, states, controls, /*with_limits=*/false) : plain.status();
  }
  absl::StatusOr<model::Plant> plant = outline.ok() ? model::ReadPlant(*outline) : outline.status();
  if (!plant.ok()) return plant.status();
  absl::StatusOr<recording::Imported> imported = ReadRecordings(asked.recordings(), &*plant, context.observer);
  if (!imported.ok()) return imported.status();
  if (!asked.has_plant()) outline = koopman::Outline(imported->recording, states, controls, /*with_limits=*/true);
  if (!outline.ok()) return outline.status();
  const std::vector<recording::PlantTrial> trials = recording::ViewForPlant({&imported->recording, 1}, *plant);
  imported->recording = {};

  const Stopwatch stopwatch;
  const auto model = koopman::Learn(*outline, *plant, trials, wire::FromWire(asked), context.observer);
  if (!model.ok()) return model.status();
  v1::JobResult result;
  result.mutable_timing()->set_solve_seconds(stopwatch.Seconds());
  *result.mutable_koopman() = wire::ToWire(*model, *plant);
  *result.mutable_koopman()->mutable_recordings() = wire::ToWire(imported->summary);
  if (model->forecast.errors.allFinite()) *result.mutable_saved()->mutable_saved_file() = wire::ToWire(model->file);
  return result;
}

}  // namespace understudy::jobs

#include "jobs/identify_job.h"

#include "base/names.h"
#include "base/stopwatch.h"
#include "identification/identify.h"
#include "jobs/recordings.h"
#include "model/revise.h"
#include "store/revisions.h"
#include "wire/common.h"
#include "wire/identification.h"
#include "wire/recording.h"

namespace understudy::jobs {
namespace {

// Tries the file with other values, so that one which cannot take them is refused before the work.
absl::Status CheckRevisable(const Source& file, model::Plant plant, const identification::Options& options) {
  for (const std::string& name : options.fit) {
    double& value = plant.parameters[IndexOf(plant.parameters, name)].value;
    value = value == 0 ? 1 : value / 2;
  }
  return model::Revise(file, plant).status();
}

}  // namespace

absl::StatusOr<std::vector<store::NewPart>> PrepareIdentify(v1::JobRequest& request, const PrepareContext& context) {
  v1::IdentifyRequest& identify = *request.mutable_identify();
  if (!identify.has_plant()) return BadInput({.key = "plant"}, "is missing");
  if (!identify.has_recordings()) return BadInput({.key = "recordings"}, "is missing");
  if (!v1::Integrator_IsValid(identify.integrator())) return BadInput({.key = "integrator"}, "is not one that exists");
  const Source file = wire::FromWire(identify.plant().file());
  const absl::StatusOr<model::Plant> plant = model::ReadPlant(file);
  if (!plant.ok()) return plant.status();
  const identification::Options options = wire::FromWire(identify);
  absl::Status status = identification::Validate(options, *plant);
  if (status.ok() && identify.save()) status = CheckRevisable(file, *plant, options);
  if (status.ok() && identify.save()) {
    status = context.reader.database.Read(
        [&](store::Connection& sql) { return store::Plants::CheckMayChange(sql, plant->name, context.reader.name); });
  }
  if (!status.ok()) return status;
  identify.set_hold_out(options.hold_out);
  return std::vector<store::NewPart>();
}

absl::StatusOr<v1::JobResult> RunIdentify(const v1::JobRequest& request, const RunContext& context) {
  const v1::IdentifyRequest& identify = request.identify();
  const Source file = wire::FromWire(identify.plant().file());
  const absl::StatusOr<model::Plant> plant = model::ReadPlant(file);
  if (!plant.ok()) return plant.status();
  absl::StatusOr<recording::Imported> imported = ReadRecordings(identify.recordings(), &*plant, context.observer);
  if (!imported.ok()) return imported.status();
  const std::vector<recording::PlantTrial> trials = recording::ViewForPlant({&imported->recording, 1}, *plant);
  imported->recording = {};

  const double compiled_before = context.compiler.statistics().seconds;
  const Stopwatch stopwatch;
  const absl::StatusOr<identification::Identification> identified =
      identification::Identify(*plant, trials, wire::FromWire(identify), context.compiler, context.observer);
  if (!identified.ok()) return identified.status();

  v1::JobResult result;
  result.mutable_timing()->set_solve_seconds(stopwatch.Seconds() -
                                             (context.compiler.statistics().seconds - compiled_before));
  *result.mutable_identify() = wire::ToWire(*identified);
  *result.mutable_identify()->mutable_recordings() = wire::ToWire(imported->summary);
  if (identify.save() && identified->converged) {
    absl::StatusOr<std::string> text = model::Revise(file, identified->plant);
    if (!text.ok()) return text.status();
    *result.mutable_saved()->mutable_saved_file() = wire::ToWire(Source{file.name, *std::move(text)});
  }
  return result;
}

}  // namespace understudy::jobs

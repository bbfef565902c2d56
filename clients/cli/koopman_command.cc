#include "cli/command.h"
#include "cli/files.h"
#include "cli/job_runner.h"
#include "cli/lists.h"
#include "cli/recording_options.h"
#include "cli/terminal.h"

namespace understudy::cli {
namespace {

struct KoopmanOptions {
  RecordingOptions recordings;
  JobOptions job;
  std::string name, plant;
  std::vector<std::string> states, controls, angles, basis;
  std::optional<double> hold_out, horizon;
};

v1::KoopmanRequest ReadKoopmanRequest(const KoopmanOptions& options) {
  if (options.name.empty()) throw UsageFailure("name the new plant, with --name NAME");

  v1::KoopmanRequest request;
  request.set_name(ValidUtf8(options.name));
  if (!options.plant.empty()) *request.mutable_plant() = ChoosePlant(options.plant);
  ReadNames(options.states, *request.mutable_states());
  ReadNames(options.controls, *request.mutable_controls());
  ReadNames(options.angles, *request.mutable_angles());
  ReadNames(options.basis, *request.mutable_basis());
  if (options.hold_out) request.set_hold_out(*options.hold_out);
  if (options.horizon) request.set_horizon(*options.horizon);
  return request;
}

}  // namespace

void AddKoopmanCommand(Command& program) {
  Command command = program.Add("koopman", "Learn a plant's dynamics from recordings, without equations");
  auto& options = command.Make<KoopmanOptions>();
  command.Option("--name", "NAME", options.name, "The plant to add, or to revise");
  command.Option("--states", "COLUMN,...", options.states, "The columns that are states");
  command.Option("--controls", "COLUMN,...", options.controls, "The columns that are controls");
  command.Option("--plant", "PLANT", options.plant, "Or take the signals, limits and outputs of this plant");
  command.Option("--angles", "STATE,...", options.angles, "Angles in radians, where no unit says so");
  command.Option("--basis", "EXPRESSION,...", options.basis, "More functions to choose from, such as v*abs(v)");
  command.Option("--hold-out", "SHARE", options.hold_out, "How much of the data tests the predictions (a third)");
  command.Option("--horizon", "SECONDS", options.horizon, "How far each test predicts (1)");
  options.recordings.AddTo(command);
  options.job.AddTo(command, "the model is stored as a plant");
  command.Does([&](Session& session) {
    v1::JobRequest request;
    *request.mutable_koopman() = ReadKoopmanRequest(options);
    *request.mutable_koopman()->mutable_recordings() = options.recordings.Read(session);
    return RunJob(session, std::move(request), options.job);
  });
}

}  // namespace understudy::cli

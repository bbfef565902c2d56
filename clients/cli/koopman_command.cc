#include "cli/command.h"
#include "cli/files.h"
#include "cli/job_runner.h"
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
  if (!options.job.output.recording.empty()) throw UsageFailure("koopman has no trajectories for --out");
  v1::KoopmanRequest request;
  request.set_name(ValidUtf8(options.name));
  if (!options.plant.empty()) *request.mutable_plant() = ChoosePlant(options.plant);
  for (const std::string& name : options.states) request.add_states(ValidUtf8(name));
  for (const std::string& name : options.controls) request.add_controls(ValidUtf8(name));
  for (const std::string& name : options.angles) request.add_angles(ValidUtf8(name));
  // Lists are split at commas, which also part a function's arguments.
  std::string open;
  for (const std::string& part : options.basis) {
    open += (open.empty() ? "" : ",") + part;
    if (std::ranges::count(open, '(') <= std::ranges::count(open, ')') || &part == &options.basis.back()) {
      request.add_basis(ValidUtf8(std::exchange(open, "")));
    }
  }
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
  options.job.AddTo(command);
  command.Does([&](Session& session) {
    v1::JobRequest request;
    *request.mutable_koopman() = ReadKoopmanRequest(options);
    *request.mutable_koopman()->mutable_recordings() = options.recordings.Read(session);
    return RunJob(session, std::move(request), options.job);
  });
}

}  // namespace understudy::cli

#include "cli/command.h"
#include "cli/files.h"
#include "cli/job_runner.h"
#include "cli/terminal.h"

namespace understudy::cli {
namespace {

struct TrialsCommand {
  v1::TrialsRequest Read() const;

  std::string scene;
  std::string plant;
  std::string pilot = "reckless";
  std::string assist;
  int episodes = 100;
  uint64_t seed = 0;
  std::optional<double> delay;
  std::optional<double> model_error;
  std::string autonomy;
  std::optional<double> epsilon;
  std::string record;
  bool replace = false;
  JobOptions job;
};

v1::TrialsRequest TrialsCommand::Read() const {
  if (record.empty() && (replace || !job.output.recording.empty())) {
    throw UsageFailure(std::string(replace ? "--replace" : "--out") + " needs --record NAME");
  }
  v1::TrialsRequest request;
  *request.mutable_scene() = ChooseScene(scene, plant);
  v1::TrialsOptions& options = *request.mutable_options();
  options.set_pilot(ValidUtf8(pilot));
  options.set_assist(ValidUtf8(assist));
  options.set_episodes(episodes);
  options.set_seed(seed);
  if (delay) options.set_delay(*delay);
  if (model_error) options.set_model_error(*model_error);
  options.set_autonomy(ValidUtf8(autonomy));
  if (epsilon) options.set_epsilon(*epsilon);
  if (!record.empty()) request.mutable_record()->set_name(ValidUtf8(record));
  if (replace) request.mutable_record()->set_if_taken(v1::RecordingName::REPLACE);
  return request;
}

}  // namespace

void AddTrialsCommand(Command& program) {
  Command command = program.Add("trials", "Simulate episodes of a scene with a simulated pilot, assisted or not");
  auto& options = command.Make<TrialsCommand>();
  command.Argument("SCENE", options.scene, "A scene file, or NAME or NAME@REVISION on the server");
  command.Option("--plant", "PLANT", options.plant, "A plant file or name, in place of the scene's");
  command.Option("--pilot", "NAME", options.pilot,
                 "reckless (default), gentle, competent, noisy, laggy, novice or a policy");
  command.Option("--assist", "METHOD", options.assist, "filter (the default), mda or none");
  command.Option("--episodes", "N", options.episodes, "How many (100)");
  command.Option("--seed", "S", options.seed, "The same seed gives the same starts, obstacles and noise (0)");
  command.Option("--delay", "SECONDS", options.delay, "Before a control takes effect (the scene's)");
  command.Option("--model-error", "X", options.model_error, "Parameters are off by up to this share (the scene's)");
  command.Option("--autonomy", "NAME", options.autonomy, "For mda: sac (the default) or ilqg");
  command.Option("--epsilon", "X", options.epsilon, "For mda: the clearance below which the autonomy takes over");
  command.Option("--record", "NAME", options.record, "Store every tick as a recording");
  command.Flag("--replace", options.replace, "Replace a recording of that name");
  options.job.AddTo(command);
  command.Does([&](Session& session) {
    v1::JobRequest request;
    *request.mutable_trials() = options.Read();
    return RunJob(session, std::move(request), options.job);
  });
}

}  // namespace understudy::cli

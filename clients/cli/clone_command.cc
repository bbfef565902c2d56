#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "cli/command.h"
#include "cli/job_runner.h"
#include "cli/recording_options.h"
#include "cli/terminal.h"

namespace understudy::cli {
namespace {

struct CloneCommand {
  v1::CloneRequest Read() const;

  std::string scene, plant, name;
  bool supervised = false, plain = false, all_episodes = false;
  uint64_t seed = 0;
  std::vector<std::string> hidden;
  std::optional<int> obstacles, epochs, rounds, episodes;
  std::optional<double> hold_out;
  RecordingOptions recordings;
  JobOptions job;
};

v1::CloneRequest CloneCommand::Read() const {
  if (scene.empty()) throw UsageFailure("say where the demonstrations were given, with --scene SCENE");
  if (name.empty()) throw UsageFailure("name the policy, with --name POLICY");

  v1::CloneRequest request;
  *request.mutable_scene() = ChooseScene(scene, plant);
  request.set_name(ValidUtf8(name));
  v1::CloneOptions& options = *request.mutable_options();
  options.set_supervised(supervised);
  options.set_plain(plain);
  options.set_all_episodes(all_episodes);
  options.set_seed(seed);
  for (const std::string& text : hidden) {
    int width = 0;
    if (!absl::SimpleAtoi(text, &width)) throw UsageFailure(fmt::format("--hidden: '{}' is not a whole number", text));
    options.add_hidden(width);
  }
  if (obstacles) options.set_obstacles(*obstacles);
  if (epochs) options.set_epochs(*epochs);
  if (rounds) options.set_rounds(*rounds);
  if (episodes) options.set_episodes(*episodes);
  if (hold_out) options.set_hold_out(*hold_out);
  return request;
}

}  // namespace

void AddCloneCommand(Command& program) {
  Command command = program.Add("clone", "Train a neural policy on the successful episodes of recordings");
  auto& options = command.Make<CloneCommand>();
  command.Option("--scene", "SCENE", options.scene, "A scene file, or NAME or NAME@REVISION on the server");
  command.Option("--name", "POLICY", options.name, "Store it under this name; one that exists gets a new revision");
  command.Option("--plant", "PLANT", options.plant, "A plant file or name, in place of the scene's");
  command.Flag("--supervised", options.supervised, "Go on until it is safe alone, with the filter as its teacher");
  command.Option("--rounds", "N", options.rounds, "The most rounds of supervision (20)");
  command.Flag("--plain", options.plain, "Learn the recorded ticks only, and not how to return to them");
  command.Flag("--all-episodes", options.all_episodes, "Learn from every episode, whatever its outcome");
  command.Option("--hidden", "WIDTH,...", options.hidden, "The hidden layers (32,32)");
  command.Option("--obstacles", "N", options.obstacles, "How many of the nearest it sees (those recorded, up to 4)");
  command.Option("--hold-out", "SHARE", options.hold_out, "The episodes that are kept for validation (0.2)");
  command.Option("--epochs", "N", options.epochs, "The most passes over the data (200)");
  command.Option("--episodes", "N", options.episodes, "Try it in so many episodes, with and without the filter (100)");
  command.Option("--seed", "S", options.seed, "The same seed gives the same policy (0)");
  options.recordings.AddTo(command);
  options.job.AddTo(command, "'understudy policies export' saves the policy");
  command.Does([&](Session& session) {
    v1::JobRequest request;
    *request.mutable_clone() = options.Read();
    *request.mutable_clone()->mutable_recordings() = options.recordings.Read(session);
    return RunJob(session, std::move(request), options.job);
  });
}

}  // namespace understudy::cli

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "cli/command.h"
#include "cli/job_runner.h"
#include "cli/json.h"
#include "cli/recording_options.h"
#include "cli/revisions.h"
#include "understudy/v1/policies.grpc.pb.h"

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
  if (!job.output.recording.empty()) {
    throw UsageFailure("clone has no trajectories for --out; 'understudy policies export' saves the policy");
  }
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

std::string DescribeScore(const v1::Policy::Score& score) {
  if (score.episodes() == 0) return "not tried";
  return fmt::format("{:.3g}% success, {:.3g}% crash", 100 * score.success(), 100 * score.crash());
}

std::string DescribeTraining(const v1::CloneOptions& options) {
  return options.supervised() ? "supervised" : options.plain() ? "plain clone" : "clone";
}

bool ListPolicies(Session& session, const std::string& name) {
  const auto policies = ListAll<v1::Policy>(session, &v1::Policies::Stub::ListPolicies, name,
                                            [](const auto& page) -> auto& { return page.policies(); });
  if (session.json()) {
    JsonObject().Add("policies", policies).Print();
    return true;
  }
  std::vector<Row> rows = {{"name", "revision", "scene", "training", "under the filter", "alone"}};
  for (const v1::Policy& policy : policies) {
    rows.push_back({policy.name(), std::to_string(policy.revision()), policy.scene(),
                    DescribeTraining(policy.options()), DescribeScore(policy.assisted()),
                    DescribeScore(policy.alone())});
  }
  PrintRows(std::move(rows), {false, true});
  return true;
}

bool ShowPolicy(Session& session, const std::string& name) {
  const v1::Policy policy = session.Call(&v1::Policies::Stub::GetPolicy, RequestFor<v1::PolicyChoice>(name));
  if (session.json()) {
    JsonObject().AddFields(policy).Print();
    return true;
  }
  const auto names = [](const auto& items) {
    std::string text;
    for (const auto& item : items) text += (text.empty() ? "" : ", ") + item.name();
    return text;
  };
  const auto revised = [](const std::string& item, int revision) {
    return revision == 0 ? item + ", from a file" : fmt::format("{}, revision {}", item, revision);
  };
  Print(fmt::format("{}, revision {}, from job {} of {} on {}\n", policy.name(), policy.revision(), policy.job(),
                    policy.owner(), LocalTime(policy.create_time())));
  PrintRows({{"scene", revised(policy.scene(), policy.scene_revision())},
             {"plant", revised(policy.plant(), policy.plant_revision())},
             {"made from", names(policy.origins())},
             {"training", fmt::format("{}, seed {}", DescribeTraining(policy.options()), policy.options().seed())},
             {"inputs", fmt::to_string(fmt::join(policy.inputs(), ", "))},
             {"hidden layers", fmt::to_string(fmt::join(policy.options().hidden(), ", "))},
             {"controls", names(policy.controls())},
             {"under the filter", DescribeScore(policy.assisted())},
             {"alone", DescribeScore(policy.alone())}});
  return true;
}

bool ExportPolicy(Session& session, const std::string& name, const std::string& path) {
  if (path.empty()) throw UsageFailure("say where to save it, with --out FILE.onnx");
  OutputFile file(path);
  file.Write(session.Call(&v1::Policies::Stub::ExportPolicy, RequestFor<v1::PolicyChoice>(name)).content());
  file.Commit();
  session.json() ? JsonObject().Add("saved", path).Print() : Print("Saved " + path);
  return true;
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
  options.job.AddTo(command);
  command.Does([&](Session& session) {
    v1::JobRequest request;
    *request.mutable_clone() = options.Read();
    *request.mutable_clone()->mutable_recordings() = options.recordings.Read(session);
    return RunJob(session, std::move(request), options.job);
  });
}

void AddPoliciesCommands(Command& program) {
  Command policies = program.Add("policies", "List, show, export and delete the policies on the server");
  auto& name = policies.Make<std::string>();
  auto& path = policies.Make<std::string>();

  Command list = policies.Add("list", "List the newest revision of each policy");
  list.Option("--revisions", "NAME", name, "List every revision of this policy instead");
  list.Does([&](Session& session) { return ListPolicies(session, name); });

  Command show = policies.Add("show", "Show what a policy was made from, and how it flew");
  show.Argument("NAME", name, "NAME for the newest revision, or NAME@REVISION");
  show.Does([&](Session& session) { return ShowPolicy(session, name); });

  Command save = policies.Add("export", "Save a policy as an ONNX model, which has no safety filter");
  save.Argument("NAME", name, "NAME for the newest revision, or NAME@REVISION");
  save.Option("--out", "ONNX", path, "The file to write");
  save.Does([&](Session& session) { return ExportPolicy(session, name, path); });

  Command remove = policies.Add("delete", "Delete a policy; jobs and open streams keep their own copy");
  remove.Argument("NAME", name, "NAME for every revision, or NAME@REVISION");
  remove.Does([&](Session& session) {
    session.Call(&v1::Policies::Stub::DeletePolicy, RequestFor<v1::PolicyChoice>(name));
    PrintDeleted(session, name);
    return true;
  });
}

}  // namespace understudy::cli

#include <fmt/format.h>

#include "cli/command.h"
#include "cli/json.h"
#include "cli/revisions.h"
#include "understudy/v1/policies.grpc.pb.h"

namespace understudy::cli {
namespace {

std::string DescribeScore(const v1::Policy::Score& score) {
  if (score.episodes() == 0) return "not tried";
  return fmt::format("{:.3g}% success, {:.3g}% crash", 100 * score.success(), 100 * score.crash());
}

std::string DescribeTraining(const v1::CloneOptions& options) {
  return options.supervised() ? "supervised" : options.plain() ? "plain clone" : "clone";
}

bool ListPolicies(Session& session, const std::string& name) {
  const auto policies = ListRevisions(session, &v1::Policies::Stub::ListPolicies, name,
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

#include <fmt/format.h>

#include "cli/command.h"
#include "cli/json.h"
#include "cli/revisions.h"
#include "understudy/v1/scenes.grpc.pb.h"

namespace understudy::cli {
namespace {

void PrintRehearsal(const v1::Scene& scene) {
  const v1::Registration& found = scene.registration();
  Print(fmt::format("Rehearsed in {:.2g} s: a reckless pilot under the filter flew {} episodes.", found.seconds(),
                    found.episodes()));
  Print(fmt::format("Least clearance {:.3g} with a margin of {:g}; {:.2g}% of ticks uncertified; time scale {:.3g} s.",
                    found.least_clearance(), scene.details().margin(), 100 * found.uncertified(), found.time_scale()));
}

void TellWarnings(const v1::Scene& scene) {
  for (const std::string& warning : scene.registration().warnings()) Tell("warning: " + warning);
}

bool ShowRegistered(const Session& session, const v1::Scene& scene, const std::string& heading) {
  if (session.json()) {
    JsonObject().AddFields(scene).Print();
  } else {
    Print(heading);
    PrintRehearsal(scene);
  }
  TellWarnings(scene);
  return true;
}

bool AddScene(Session& session, const std::string& file) {
  v1::AddSceneRequest request;
  *request.mutable_file() = ReadSource(file);
  const v1::Scene scene = session.Call(&v1::Scenes::Stub::AddScene, request);
  return ShowRegistered(session, scene, fmt::format("Added {}, revision {}.", scene.name(), scene.revision()));
}

bool CheckScene(Session& session, const v1::SceneChoice& choice) {
  const v1::Scene scene = session.Call(&v1::Scenes::Stub::CheckScene, choice);
  return ShowRegistered(session, scene, fmt::format("The filter accepts {} on {}.", scene.name(), scene.plant()));
}

bool ListScenes(Session& session, const std::string& name) {
  const auto scenes = ListRevisions(session, &v1::Scenes::Stub::ListScenes, name,
                                    [](const auto& page) -> auto& { return page.scenes(); });
  if (session.json()) {
    JsonObject().Add("scenes", scenes).Print();
    return true;
  }
  std::vector<Row> rows = {{"name", "revision", "plant", "description"}};
  for (const v1::Scene& scene : scenes) {
    rows.push_back({scene.name(), std::to_string(scene.revision()), scene.plant(), Brief(scene.description())});
  }
  PrintRows(std::move(rows), {false, true});
  return true;
}

void PrintDetails(const std::string& plant, const v1::Scene::Details& details) {
  const auto list = [](const auto& items) { return items.empty() ? "none" : fmt::to_string(fmt::join(items, ", ")); };
  PrintRows({{"plant", fmt::format("{}, revision {}", plant, details.plant_revision())},
             {"rate", fmt::format("{:g} ticks a second", details.rate())},
             {"body radii", list(details.body_radii())},
             {"obstacles", std::to_string(details.obstacles())},
             {"limits", list(details.limits())},
             {"margin", fmt::format("{:g}", details.margin())},
             {"delay", fmt::format("{:g} s", details.delay())},
             {"model error", fmt::format("{:g}%", 100 * details.model_error())},
             {"goal", details.has_goal() ? "yes" : "none"},
             {"time limit", fmt::format("{:g} s", details.time_limit())}});
}

void PrintScene(const v1::Scene& scene) {
  PrintOrigin(scene);
  Print("");
  if (scene.has_details()) {
    PrintDetails(scene.plant(), scene.details());
    Print("");
  }
  if (scene.has_fault()) {
    Print("The filter cannot run on it: " + scene.fault().message());
  } else if (scene.has_registration()) {
    PrintRehearsal(scene);
  } else {
    Print("Not yet rehearsed with this plant: its first use, or 'understudy scenes check', will do that.");
  }
  TellWarnings(scene);
}

bool ShowScene(Session& session, const std::string& name, bool source) {
  const v1::Scene scene = session.Call(&v1::Scenes::Stub::GetScene, RequestFor<v1::GetSceneRequest>(name));
  if (session.json()) {
    JsonObject().AddFields(scene).Print();
  } else {
    source ? PrintSource(scene.file()) : PrintScene(scene);
  }
  return true;
}

}  // namespace

void AddScenesCommands(Command& program) {
  Command scenes = program.Add("scenes", "Add, check, list, show and delete the scenes on the server");
  auto& name = scenes.Make<std::string>();
  auto& plant = scenes.Make<std::string>();
  auto& source = scenes.Make<bool>();

  Command add = scenes.Add("add", "Rehearse a scene file and store it; a name that exists gets a new revision");
  add.Argument("FILE", name, "A scene file");
  add.Does([&](Session& session) { return AddScene(session, name); });

  Command check = scenes.Add("check", "Rehearse a scene, to see whether the filter can keep it safe");
  check.Argument("SCENE", name, "A scene file, or NAME or NAME@REVISION on the server");
  check.Option("--plant", "PLANT", plant, "A plant file or name, in place of the scene's");
  check.Does([&](Session& session) { return CheckScene(session, ChooseScene(name, plant)); });

  Command list = scenes.Add("list", "List the newest revision of each scene");
  list.Option("--revisions", "NAME", name, "List every revision of this scene instead");
  list.Does([&](Session& session) { return ListScenes(session, name); });

  Command show = scenes.Add("show", "Show a scene and what its rehearsal found");
  show.Argument("NAME", name, "NAME for the newest revision, or NAME@REVISION");
  show.Flag("--source", source, "Print its file instead");
  show.Does([&](Session& session) { return ShowScene(session, name, source); });

  Command remove = scenes.Add("delete", "Delete a scene; jobs keep their own copy");
  remove.Argument("NAME", name, "NAME for every revision, or NAME@REVISION");
  remove.Does([&](Session& session) {
    session.Call(&v1::Scenes::Stub::DeleteScene, RequestFor<v1::DeleteSceneRequest>(name));
    PrintDeleted(session, name);
    return true;
  });
}

}  // namespace understudy::cli

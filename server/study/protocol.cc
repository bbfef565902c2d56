#include "study/protocol.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "study/fields.h"

namespace understudy::study {
namespace {

constexpr size_t kLargestFile = 256 << 10;
constexpr size_t kMostScenes = 16;
constexpr size_t kMostConditions = 8;
constexpr size_t kMostRobots = 100;
constexpr int kMostTrials = 2000;  // For one participant.
constexpr double kSlowestTime = 0.05;

void ReadAssistance(const model::Yaml& item, const model::Yaml& assist, Condition& condition) {
  if (assist.present())
    condition.assist = std::array{"none", "mda", "filter"}[assist.Choice({"none", "mda", "filter"})];
  const model::Yaml autonomy = item["autonomy"];
  const model::Yaml epsilon = item["epsilon"];
  for (const model::Yaml& option : {autonomy, epsilon}) {
    if (option.present() && condition.assist != "mda") option.Fail("only the method 'mda' has one");
  }
  if (autonomy.present()) condition.autonomy = std::array{"sac", "ilqg"}[autonomy.Choice({"sac", "ilqg"})];
  if (!epsilon.present()) return;
  condition.epsilon = epsilon.Number();
  if (*condition.epsilon < 0) epsilon.Fail("must not be negative");
}

void ReadConditions(const model::Yaml& list, Protocol& protocol) {
  std::set<std::string> names;
  for (const model::Yaml& item : list.Items(kMostConditions)) {
    item.AllowKeys({"name", "assist", "autonomy", "epsilon"});
    Condition& condition = protocol.conditions.emplace_back();
    ReadAssistance(item, item.Required("assist"), condition);
    condition.name = item["name"].present() ? ReadName(item["name"]) : condition.assist;
    Claim(item, condition.name, names);
  }
  if (protocol.conditions.empty()) list.Fail("needs at least one");
}

void ReadScenes(const model::Yaml& list, Protocol& protocol) {
  std::set<std::string> names;
  for (const model::Yaml& item : list.Items(kMostScenes)) {
    if (!item.present()) item.Fail("needs a scene's name");
    protocol.scenes.push_back({item.Label(), item.place()});
    Claim(item, protocol.scenes.back().name, names);
  }
  if (protocol.scenes.empty()) list.Fail("needs at least one");
  protocol.tested_scenes = static_cast<int>(protocol.scenes.size());
}

void ReadPractice(const model::Yaml& yaml, Protocol& protocol) {
  yaml.AllowKeys({"trials", "scene", "assist", "autonomy", "epsilon"});
  protocol.practice_trials = ReadWhole(yaml.Required("trials"), 0, kMostTrials);
  ReadAssistance(yaml, yaml["assist"], protocol.practice);
  if (!yaml["scene"].present()) return;
  const std::string name = yaml["scene"].Label();
  const auto found = std::ranges::find(protocol.scenes, name, &SceneReference::name);
  protocol.practice_scene = static_cast<int>(found - protocol.scenes.begin());
  if (found == protocol.scenes.end()) protocol.scenes.push_back({name, yaml["scene"].place()});
}

void RefuseOtherFiles(const model::Yaml& root) {
  if (root["conditions"].present()) return;
  if (root["dynamics"].present()) root.Fail("this is a plant, where a protocol is expected");
  if (root["costs"].present()) root.Fail("this is a task, where a protocol is expected");
  if (root["rate"].present()) root.Fail("this is a scene, where a protocol is expected");
}

}  // namespace

bool Protocol::UsesFilter() const {
  return !robots.empty() || practice.assist == "filter" ||
         std::ranges::count(conditions, "filter", &Condition::assist) > 0;
}

absl::StatusOr<Protocol> ReadProtocol(const Source& source) {
  if (source.text.size() > kLargestFile) {
    return BadInput({.file = source.name}, fmt::format("is larger than a protocol's limit of {} bytes", kLargestFile));
  }
  model::YamlFile file(source);
  const model::Yaml root = file.root();
  RefuseOtherFiles(root);
  root.AllowKeys({"name", "description", "scenes", "scene_order", "conditions", "trials", "practice", "instructions",
                  "closing", "questionnaires", "show_interventions", "time_scale", "seed", "robots"});
  Protocol protocol{.name = ReadName(root.Required("name")), .description = ReadProse(root["description"])};
  ReadScenes(root.Required("scenes"), protocol);
  protocol.fixed_scene_order =
      root["scene_order"].present() && root["scene_order"].Choice({"counterbalanced", "fixed"}) == 1;
  ReadConditions(root.Required("conditions"), protocol);
  protocol.trials = ReadWhole(root.Required("trials"), 1, kMostTrials);
  if (const int64_t all = std::ssize(protocol.conditions) * protocol.tested_scenes * protocol.trials;
      all > kMostTrials) {
    root["trials"].Fail(fmt::format("makes {} trials for a participant, over the limit of {}", all, kMostTrials));
  }
  if (root["practice"].present()) ReadPractice(root["practice"], protocol);
  protocol.instructions = ReadProse(root["instructions"]);
  protocol.closing = ReadProse(root["closing"]);
  protocol.questionnaires = ReadQuestionnaires(root["questionnaires"]);
  protocol.show_interventions = ReadFlag(root["show_interventions"]);
  protocol.time_scale = root["time_scale"].NumberOr(1);
  if (protocol.time_scale < kSlowestTime || protocol.time_scale > 1) {
    root["time_scale"].Fail(fmt::format("must be from {} to 1; 0.5 is half speed", kSlowestTime));
  }
  if (root["seed"].present()) protocol.seed = ReadWhole(root["seed"], 0, std::numeric_limits<int>::max());
  for (const model::Yaml& robot : root["robots"].Items(kMostRobots)) {
    if (!robot.present()) robot.Fail("needs the name of a token");
    if (protocol.time_scale != 1) root["time_scale"].Fail("a robot cannot slow time");
    protocol.robots.push_back(robot.Label());
  }
  if (!file.ok()) return file.status();
  return protocol;
}

}  // namespace understudy::study

#include "study/results.h"

#include <algorithm>
#include <utility>

namespace understudy::study {
namespace {

int IndexOf(const std::string& name, const std::vector<std::string>& names) {
  return static_cast<int>(std::ranges::find(names, name) - names.begin());
}

}  // namespace

Results::Results(std::vector<std::string> conditions, std::vector<std::string> scenes)
    : conditions_(std::move(conditions)), scenes_(std::move(scenes)) {
  for (const char* name : {"success", "time", "intervention", "clearance"}) {
    measures_.emplace_back(name, conditions_.size(), scenes_.size());
  }
}

void Results::Add(const Trial& trial) {
  const int condition = IndexOf(trial.condition, conditions_);
  const int scene = IndexOf(trial.scene, scenes_);
  const auto add = [&](Index measure, double value) {
    measures_[measure].Add(trial.participant, condition, scene, value);
  };
  add(kSuccess, trial.success ? 1 : 0);
  if (trial.success) add(kTime, trial.seconds);
  add(kIntervention, trial.intervention);
  add(kClearance, trial.clearance);
  for (const int scope : {scene, kAllScenes}) ++counts_[{condition, scope}].trials;
  ++participants_[trial.participant];
}

void Results::AddInterruption(const std::string& condition, const std::string& scene) {
  for (const int scope : {IndexOf(scene, scenes_), kAllScenes}) {
    ++counts_[{IndexOf(condition, conditions_), scope}].interruptions;
  }
}

void Results::AddRating(const std::string& name, const std::string& participant, const std::string& condition,
                        double value) {
  const auto found = std::ranges::find(measures_, name, &Measure::name);
  Measure& measure = found != measures_.end() ? *found : measures_.emplace_back(name, conditions_.size(), 1);
  measure.Add(participant, IndexOf(condition, conditions_), 0, value);
}

std::string Results::SceneName(int scene) const {
  return scene == kAllScenes && scenes_.size() > 1 ? "all" : scenes_.at(std::max(scene, 0));
}

Results::Counts Results::Count(int condition, int scene) const {
  const auto found = counts_.find({condition, scene});
  return found == counts_.end() ? Counts() : found->second;
}

}  // namespace understudy::study

// A validated protocol: what every participant of a study goes through. docs/studies.md describes the file.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "study/questionnaire.h"

namespace understudy::study {

struct Condition {
  std::string name;
  std::string assist;    // "none", "mda" or "filter".
  std::string autonomy;  // These two are only for "mda", and unset for its defaults.
  std::optional<double> epsilon;
};

struct SceneReference {
  std::string name;
  Place place;
};

struct Protocol {
  bool UsesFilter() const;  // As a robot's stream does under any method, for its fallback.

  std::string name;
  std::string description;
  // The first `tested_scenes` are flown under every condition. One more may follow, for practice alone.
  std::vector<SceneReference> scenes;
  int tested_scenes = 0;
  bool fixed_scene_order = false;
  std::vector<Condition> conditions;
  int trials = 0;  // For each condition and scene.

  int practice_trials = 0;
  int practice_scene = 0;
  Condition practice{.assist = "none"};  // It has no name.

  std::string instructions;
  std::string closing;
  std::vector<Questionnaire> questionnaires;
  bool show_interventions = false;
  double time_scale = 1;  // Simulated seconds to a real one.
  uint64_t seed = 0;
  // The names of the tokens whose streams serve as trials. Empty for trials in the simulator.
  std::vector<std::string> robots;
};

absl::StatusOr<Protocol> ReadProtocol(const Source& source);

}  // namespace understudy::study

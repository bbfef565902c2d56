// What participants are asked, and the checks on what they answer.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/yaml_file.h"

namespace understudy::study {

// With neither a scale nor choices, the answer is free text.
struct Question {
  struct Scale {
    int low = 0;
    int high = 0;
    std::string low_label;
    std::string high_label;
  };

  std::string name;
  std::string text;
  bool optional = false;
  std::optional<Scale> scale;
  std::vector<std::string> choices;
};

struct Questionnaire {
  enum class When : uint8_t { kStart, kAfterCondition, kEnd };

  std::string name;
  std::string title;
  When when = When::kEnd;
  std::vector<Question> questions;
};

std::vector<Questionnaire> ReadQuestionnaires(const model::Yaml& list);

// Nothing, for an optional question that was left out; a point of its scale; or else a choice or free text.
using Answer = std::variant<std::monostate, int, std::string>;

// One answer for each question, from what was typed under the questions' names.
absl::StatusOr<std::vector<Answer>> ReadAnswers(const Questionnaire& questionnaire,
                                                const std::map<std::string, std::string>& typed);

}  // namespace understudy::study

#include "study/questionnaire.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "study/fields.h"

namespace understudy::study {
namespace {

constexpr size_t kMostQuestionnaires = 20;
constexpr size_t kMostQuestions = 100;
constexpr size_t kMostChoices = 50;
constexpr int kLargestPoint = 1000;
constexpr size_t kLongestAnswer = 4000;

// The two values of a list such as [1, 7]; none after failing.
std::vector<model::Yaml> Ends(const model::Yaml& list) {
  std::vector<model::Yaml> ends = list.Items(kMostChoices);
  if (ends.size() == 2) return ends;
  list.Fail("needs two values, for the low end and the high end");
  return {};
}

Question::Scale ReadScale(const model::Yaml& range, const model::Yaml& labels) {
  Question::Scale scale;
  if (const std::vector<model::Yaml> ends = Ends(range); !ends.empty()) {
    scale.low = ReadWhole(ends[0], -kLargestPoint, kLargestPoint - 1);
    scale.high = ReadWhole(ends[1], scale.low + 1, kLargestPoint);
  }
  if (!labels.present()) return scale;
  if (const std::vector<model::Yaml> ends = Ends(labels); !ends.empty()) {
    scale.low_label = ends[0].Label();
    scale.high_label = ends[1].Label();
  }
  return scale;
}

Question ReadQuestion(const model::Yaml& item) {
  item.AllowKeys({"name", "text", "optional", "scale", "labels", "choices"});
  Question question{.name = ReadName(item.Required("name")),
                    .text = ReadProse(item.Required("text")),
                    .optional = ReadFlag(item["optional"])};
  if (item["scale"].present()) {
    if (item["choices"].present()) item["choices"].Fail("a question has a scale or choices, not both");
    question.scale = ReadScale(item["scale"], item["labels"]);
  } else if (item["labels"].present()) {
    item["labels"].Fail("are for the ends of a 'scale', which this question lacks");
  }
  std::set<std::string> taken;
  for (const model::Yaml& choice : item["choices"].Items(kMostChoices)) {
    std::string& text = question.choices.emplace_back(choice.Label());
    absl::StripAsciiWhitespace(&text);
    if (text.empty()) choice.Fail("needs a value");
    Claim(choice, text, taken);
  }
  if (item["choices"].present() && question.choices.size() < 2) item["choices"].Fail("needs at least two");
  return question;
}

absl::StatusOr<Answer> ReadAnswer(const Question& question, std::string text) {
  const Place place{.key = question.name};
  if (text.size() > kLongestAnswer) {
    return BadInput(place, fmt::format("is longer than the limit of {} bytes", kLongestAnswer));
  }
  std::erase_if(text, [](char c) { return absl::ascii_iscntrl(c) && c != '\n' && c != '\t'; });
  absl::StripAsciiWhitespace(&text);
  if (text.empty()) {
    if (question.optional) return Answer();
    return BadInput(place, "needs an answer");
  }
  if (const std::optional<Question::Scale>& scale = question.scale) {
    int point = 0;
    if (absl::SimpleAtoi(text, &point) && point >= scale->low && point <= scale->high) return Answer(point);
    return BadInput(place, fmt::format("must be a whole number from {} to {}", scale->low, scale->high));
  }
  if (question.choices.empty() || std::ranges::count(question.choices, text) > 0) return Answer(std::move(text));
  return BadInput(place, fmt::format("must be one of {}", fmt::join(question.choices, ", ")));
}

}  // namespace

std::vector<Questionnaire> ReadQuestionnaires(const model::Yaml& list) {
  std::vector<Questionnaire> questionnaires;
  std::set<std::string> names;
  for (const model::Yaml& item : list.Items(kMostQuestionnaires)) {
    item.AllowKeys({"name", "title", "when", "questions"});
    Questionnaire& questionnaire = questionnaires.emplace_back();
    questionnaire.name = ReadName(item.Required("name"));
    Claim(item["name"], questionnaire.name, names);
    questionnaire.title = item["title"].Label();
    questionnaire.when =
        static_cast<Questionnaire::When>(item.Required("when").Choice({"start", "after_condition", "end"}));
    std::set<std::string> taken;
    for (const model::Yaml& question : item.Required("questions").Items(kMostQuestions)) {
      Claim(question, questionnaire.questions.emplace_back(ReadQuestion(question)).name, taken);
    }
    if (questionnaire.questions.empty()) item["questions"].Fail("needs at least one");
  }
  return questionnaires;
}

absl::StatusOr<std::vector<Answer>> ReadAnswers(const Questionnaire& questionnaire,
                                                const std::map<std::string, std::string>& typed) {
  for (const auto& [name, text] : typed) {
    if (std::ranges::count(questionnaire.questions, name, &Question::name) == 0) {
      return BadInput({.key = name}, "is not a question of this questionnaire");
    }
  }
  std::vector<Answer> answers;
  for (const Question& question : questionnaire.questions) {
    const auto found = typed.find(question.name);
    absl::StatusOr<Answer> answer = ReadAnswer(question, found == typed.end() ? "" : found->second);
    if (!answer.ok()) return answer.status();
    answers.push_back(*std::move(answer));
  }
  return answers;
}

}  // namespace understudy::study

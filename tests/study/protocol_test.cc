#include "study/protocol.h"

#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include <map>
#include <set>

#include "model/seeded.h"
#include "study/schedule.h"
#include "support/files.h"

namespace understudy::study {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::Unwrap;

const std::string kProtocol = R"(name: trial-run
scenes: [hall, door]
conditions:
  - {name: alone, assist: None}
  - {assist: mda, autonomy: ilqg, epsilon: 1.5}
trials: 2
practice: {trials: 1, scene: yard}
instructions: Fly.
time_scale: 1/5
show_interventions: Yes
questionnaires:
  - name: load
    when: after_condition
    questions:
      - {name: effort, text: Hard, scale: [1, 7], labels: [no, very]}
      - {name: hand, text: Which, choices: [left, right]}
      - {name: more, text: More, optional: true}
)";

absl::StatusOr<Protocol> Read(const std::string& text) { return ReadProtocol({"p.yaml", text}); }

TEST(Protocol, HoldsWhatTheFileSays) {
  const Protocol protocol = Unwrap(Read(kProtocol));
  EXPECT_EQ(protocol.tested_scenes, 2);
  EXPECT_EQ(protocol.scenes.at(protocol.practice_scene).name, "yard");
  EXPECT_EQ(protocol.conditions[0].assist, "none");
  EXPECT_EQ(protocol.conditions[1].name, "mda");
  EXPECT_EQ(protocol.conditions[1].epsilon, 1.5);
  EXPECT_EQ(protocol.time_scale, 0.2);
  EXPECT_TRUE(protocol.show_interventions);
  EXPECT_FALSE(protocol.UsesFilter());
  EXPECT_EQ(protocol.questionnaires[0].questions[0].scale.value().high_label, "very");
}

TEST(Protocol, ThePapersHasSixtyTrials) {
  const Protocol protocol = Unwrap(ReadProtocol(testing::RepositoryFile("examples/studies/safe-shared-control.yaml")));
  const auto counts = [](const Step& step) { return step.kind == Step::Kind::kTrial && step.block > 0; };
  EXPECT_EQ(std::ranges::count_if(Schedule(protocol, 0), counts), 2 * 3 * 10);
}

TEST(Protocol, ErrorsNameTheLineAndTheCause) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"trial-run", "a/b", "p.yaml:1: name: 'a/b' is not a name"},
      {"[hall, door]", "[hall, hall]", "p.yaml:2: scenes[1]: 'hall' is listed twice"},
      {"[hall, door]", "[]", "p.yaml:2: scenes: needs at least one"},
      {"assist: None", "assist: filtre",
       "p.yaml:4: conditions[0].assist: unknown value 'filtre'; did you mean 'filter'?"},
      {"name: alone", "name: mda", "p.yaml:5: conditions[1]: 'mda' is listed twice"},
      {"assist: mda", "assist: filter", "p.yaml:5: conditions[1].autonomy: only the method 'mda' has one"},
      {"trials: 2", "trials: 2.5", "p.yaml:6: trials: must be a whole number"},
      {"trials: 2", "trials: 600", "p.yaml:6: trials: makes 2400 trials"},
      {"instructions", "instruction", "p.yaml:8: instruction: unknown key 'instruction'; did you mean 'instructions'?"},
      {"1/5", "5", "p.yaml:9: time_scale: must be from 0.05 to 1"},
      {"[1, 7]", "[7, 1]", "p.yaml:15: questionnaires[0].questions[0].scale[1]: must be a whole number from 8"},
      {"[left, right]", "[left]", "p.yaml:16: questionnaires[0].questions[1].choices: needs at least two"},
  };
  for (const auto& [from, to, message] : cases) {
    EXPECT_THAT(Read(absl::StrReplaceAll(kProtocol, {{from, to}})).status().ToString(), HasSubstr(message));
  }
  EXPECT_THAT(Read("name: x\nrate: 50\n").status().ToString(), HasSubstr("this is a scene"));
}

TEST(Protocol, AnyDamageGivesAnErrorWithALineOrAProtocolThatRuns) {
  const std::vector<std::string> parts = {"",   "[",  "]", "{",    "}", ":",      ", ",
                                          "\n", "-1", "0", "1e99", "~", "trials", " "};
  testing::CheckProperty([&] {
    std::string text = kProtocol;
    for (int edits = testing::Below(3); edits >= 0; --edits) {
      const int position = testing::Below(std::ssize(text));
      const int length = testing::Below(8);
      text.replace(position, length, parts[testing::Below(std::ssize(parts))]);
    }
    RC_LOG() << text;
    const absl::StatusOr<Protocol> protocol = Read(text);
    if (!protocol.ok()) {
      RC_ASSERT(PlaceOf(protocol.status()).value_or(Place()).line > 0);
      return;
    }
    for (const Step& step : Schedule(*protocol, testing::Below(50))) {
      if (step.kind == Step::Kind::kTrial) RC_ASSERT(!protocol->scenes.at(step.item).name.empty());
    }
  });
}

TEST(Answers, AreCheckedAgainstTheirQuestions) {
  const Questionnaire load = Unwrap(Read(kProtocol)).questionnaires[0];
  EXPECT_THAT(Unwrap(ReadAnswers(load, {{"effort", " 7 "}, {"hand", "left"}})),
              ElementsAre(Answer(7), Answer("left"), Answer()));
  const auto fault = [&](const std::string& name, const std::string& text) {
    std::map<std::string, std::string> typed = {{"effort", "1"}, {"hand", "left"}};
    typed[name] = text;
    return std::string(ReadAnswers(load, typed).status().message());
  };
  EXPECT_EQ(fault("effort", "8"), "effort: must be a whole number from 1 to 7");
  EXPECT_EQ(fault("effort", ""), "effort: needs an answer");
  EXPECT_EQ(fault("hand", "both"), "hand: must be one of left, right");
  EXPECT_THAT(fault("more", std::string(4001, 'a')), HasSubstr("longer than the limit"));
  EXPECT_THAT(fault("age", "3"), HasSubstr("not a question"));
}

TEST(Order, BalancesPlacesAndNeighbours) {
  for (int items = 2; items <= 8; ++items) {
    std::map<std::pair<int, int>, int> places;
    std::map<std::pair<int, int>, int> neighbours;
    for (int row = 0; row < CountOrders(items); ++row) {
      const std::vector<int> order = Order(items, row);
      for (int place = 0; place < items; ++place) {
        ++places[{order[place], place}];
        if (place > 0) ++neighbours[{order[place - 1], order[place]}];
      }
    }
    ASSERT_EQ(places.size(), items * items);
    ASSERT_EQ(neighbours.size(), items * (items - 1));
    for (const auto& counts : {places, neighbours}) {
      for (const auto& [pair, count] : counts) EXPECT_EQ(count, CountOrders(items) / items);
    }
  }
}

// Stored participants depend on exactly these orders.
TEST(Schedule, CrossesTheOrdersOfConditionsAndScenes) {
  const Protocol protocol = Unwrap(Read(kProtocol));
  const auto spelt = [&](int slot) {
    std::string text;
    for (const Step& step : Schedule(protocol, slot)) {
      text += step.kind == Step::Kind::kTrial ? "hdyHD"[step.item + (3 * step.condition)]
                                              : "i?t."[static_cast<int>(step.kind)];
    }
    return text;
  };
  EXPECT_EQ(spelt(0), "iyhhdd?HHDD?.");
  EXPECT_EQ(spelt(1), "iyHHDD?hhdd?.");
  EXPECT_EQ(spelt(2), "iyddhh?DDHH?.");
  EXPECT_EQ(spelt(3), "iyDDHH?ddhh?.");
  EXPECT_EQ(spelt(4), spelt(0));
}

TEST(Schedule, SeedsRepeatOnlyAcrossConditions) {
  const Protocol protocol = Unwrap(Read(kProtocol));
  std::set<uint64_t> seeds;
  for (const Step& step : Schedule(protocol, 0)) {
    if (step.kind != Step::Kind::kTrial) continue;
    seeds.insert({SeedOf(protocol, 1, step, 1), SeedOf(protocol, 2, step, 1), SeedOf(protocol, 1, step, 2)});
  }
  EXPECT_EQ(seeds.size(), 3 * (1 + 4));
}

}  // namespace
}  // namespace understudy::study

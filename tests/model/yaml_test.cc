// Files as people type and save them.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "model/limits.h"
#include "model/samples.h"
#include "model/seeded.h"
#include "support/files.h"

namespace understudy::model {
namespace {

using ::testing::HasSubstr;
using testing::Unwrap;

std::string Error(const std::string& task) { return std::string(Read(task).status().message()); }

TEST(Yaml, EncodingsAndLineEndsMakeNoDifference) {
  std::string utf16 = "\xff\xfe";
  for (const char c : kTask) utf16 += {c, '\0'};
  const Matrix starts = Unwrap(Read(kTask)).starts;
  for (const std::string& text :
       {"\ufeff" + kTask, utf16, Edited(kTask, "\n", "\r\n"), Edited(kTask, " ", "\u00a0"),
        Edited(kTask, "-0.5", "\u22120.5"), Edited(kTask, "-0.5", "'-0.5'"), "# A title\n---\n" + kTask + "---\n"}) {
    EXPECT_EQ(Unwrap(Read(text)).starts, starts) << text;
  }
}

TEST(Yaml, CommasOfACallDoNotEndItsValue) {
  const Task task =
      Unwrap(Read(Edited(kTask, "final: (angle - target)^2}", "final: max(min(4,t, 5), 1) + min(0,7), running: 6}")));
  EXPECT_EQ(Evaluate(task.plant, task.costs[0].final.value), 3);
  EXPECT_TRUE(task.costs[0].running.value.Is(6));
}

TEST(Yaml, ExpandsAliasesAndMergeKeys) {
  const Task task = Unwrap(Read(kTask + "  - &base {angle: &a 2, rate: 3}\n  - *base\n  - {rate: *a, <<: *base}\n"));
  EXPECT_EQ(task.starts.bottomRows(3), (Matrix{{2, 3}, {2, 3}, {2, 2}}));
}

TEST(Yaml, MistakesNameTheirLineAndCause) {
  const std::vector<Mistake> mistakes = {
      {"-0.5", "-0,5", "task.yaml:11: starts[0].angle: comma in a number at column 3; use a point"},
      {"1.5", "1,5", "task.yaml:2: duration: comma in a number"},
      {"angle: -0.5", "angle:-0.5", "with a space after the colon"},
      {"steps: 30", "steps: 30\nsteps: 40", "task.yaml:4: steps: this key is already given on line 3"},
      {"  - {angle", "\t- {angle", "task.yaml:11: not valid YAML at column 1"},
      {"  - {angle", "\t- {angle", "indent with spaces, not tabs"},
      {"-0.5}", "-0.5", "while parsing a flow mapping from line 11"},
      {"steps: 30", "steps: 30 # 5\xb0", "task.yaml:3: this is not UTF-8 text"},
      {"steps: 30", "steps: [30]", "steps: expected a single value, but found a list"},
      {"steps: 30", "steps: &a [*a]", "'*a' needs a complete '&a' before it"},
      {"steps: 30", "[a]: 30", "a key must be plain text"},
      {"starts:", "---\nstarts:", "task.yaml:11: a second document"},
      {"plant:", "```yaml\nplant:", "remove Markdown's backticks"},
      {"plant:", "%TAG ! x\n---\nplant:", "%TAG is not supported"},
      {kTask, "# Nothing.\n", "task.yaml: the file is empty"},
      {kTask, "t,angle\n0,1\n", "expected lines of the form 'key: value'"}};
  for (const auto& [from, to, message] : mistakes) EXPECT_THAT(Error(Edited(kTask, from, to)), HasSubstr(message));
}

TEST(Yaml, BoundsSizeDepthAndAliases) {
  EXPECT_THAT(Error(std::string(kMaxFileBytes + 1, ' ')), HasSubstr("larger than the limit of 16 MiB"));
  EXPECT_THAT(Error("a: " + std::string(1'000'000, '[')), HasSubstr("nested deeper than the limit"));
  std::string wide = "a0: &a0 x\n";
  std::string deep = wide;
  for (int i = 1; i < 50; ++i) {
    wide += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
    deep += fmt::format("a{0}: &a{0} [*a{1}]\n", i, i - 1);
  }
  EXPECT_THAT(Error(wide), HasSubstr("with any aliases expanded"));
  EXPECT_THAT(Error(Edited(wide, " x\n", " " + std::string(1'000'000, 'x') + "\n")),
              HasSubstr("task.yaml:3: the file is over"));
  EXPECT_THAT(Error(deep), HasSubstr("nested deeper than the limit"));
}

TEST(Yaml, ADamagedFileIsReadOrRefusedWithItsPlace) {
  const std::vector<std::string> parts = {"",  ",",   ":",  " ",    "\n", "{",  "}",    "[", "]",
                                          "(", "&a ", "*a", "<<: ", "? ", "\"", "null", "0", "\xff"};
  testing::CheckProperty([&] {
    std::array<std::string, 2> texts = {kTask, kPlant};
    std::string& text = texts[testing::Below(2)];
    for (int edits = testing::Below(3); edits >= 0; --edits) {
      const int position = testing::Below(std::ssize(text));
      const int length = testing::Below(12);
      text.replace(position, length, parts[testing::Below(std::ssize(parts))]);
    }
    RC_LOG() << text;
    const absl::StatusOr<Task> task = Read(texts[0], texts[1]);
    if (task.ok()) {
      RC_ASSERT(task->starts.allFinite());
    } else {
      RC_ASSERT(PlaceOf(task.status()).value_or(Place()).line > 0);
    }
  });
}

}  // namespace
}  // namespace understudy::model

#include <cmath>

#include "recording/plant_view.h"
#include "recording/support.h"
#include "recording/units.h"
#include "support/files.h"

namespace understudy::recording {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::Unwrap;

TEST(Units, ConvertBetweenSpellingsOfOneQuantity) {
  const std::vector<std::tuple<std::string, std::string, double>> cases = {{"°/s", "rad/s", kDegree},
                                                                           {"Degrees per second", "rad s^-1", kDegree},
                                                                           {"rpm", "deg/s", 6},
                                                                           {"N.mm", "N m", 1e-3},
                                                                           {"Nm/deg", "N m/rad", 1 / kDegree},
                                                                           {"g", "m/s²", 9.80665},
                                                                           {"µV", "mV", 1e-3},
                                                                           {"cm/s/s", "m/s^2", 1e-2},
                                                                           {"counts", "counts", 1}};
  for (const auto& [from, to, factor] : cases)
    EXPECT_NEAR(ConversionFactor(from, to).value_or(0), factor, 1e-12) << from;
  EXPECT_FALSE(ConversionFactor("deg", "m"));
  EXPECT_FALSE(ConversionFactor("Hz", "rad/s"));
  EXPECT_FALSE(ConversionFactor("grad", "rad"));
}

TEST(Matching, IgnoresCaseAndConvertsTheUnitInAHeading) {
  for (const std::string heading : {"Q (deg)", "q[°]", "q / degrees", "q_deg", "Q_deg_", "q in degrees", "q（deg）"}) {
    const Imported imported = Read("Time (ms),U (%),other," + heading + "\n0,50,1,90\n9,25,1,45\n", {}, &Joint());
    EXPECT_THAT(Names(imported), ElementsAre("q", "qd", "u")) << heading;
    EXPECT_THAT(imported.recording.times, ElementsAre(0, 0.009));
    EXPECT_THAT(Values(imported, "q"), Near({90 * kDegree, 45 * kDegree})) << heading;
    EXPECT_THAT(Values(imported, "u"), ElementsAre(0.5, 0.25));
    EXPECT_THAT(imported.summary.columns[0].steps, ElementsAre(HasSubstr("to rad")));
    EXPECT_THAT(imported.summary.ignored, ElementsAre("other"));
  }
}

TEST(Matching, WithoutAPlantKeepsNamesAndValues) {
  const Imported imported = Read("time,Angle (deg)\n0,90\n1,45\n");
  EXPECT_THAT(Values(imported, "Angle (deg)"), ElementsAre(90, 45));
  EXPECT_EQ(imported.recording.columns[0].unit, "deg");
}

TEST(Matching, MapsScalesAndShifts) {
  const ImportOptions options{
      .map = {{"q", "wrist angle"}}, .units = {{"q", "deg"}}, .scales = {{"Wrist_Angle", -1}}, .offsets = {{"q", 1}}};
  EXPECT_THAT(Values(Read("t,Wrist_Angle,q\n0,90,7\n1,0,7\n", options, &Joint()), "q"), Near({1 - 90 * kDegree, 1}));
}

TEST(Matching, RefusesWhatIsUnclear) {
  const auto refusal = [](const std::string& text, const ImportOptions& options = {}) {
    return Refusal(text, options, &Joint());
  };
  EXPECT_THAT(refusal("t,Q,Q\n0,1,2\n1,1,2\n"), HasSubstr("could be the column 'Q #1' or 'Q #2'"));
  EXPECT_THAT(refusal("t,q\n0,1\n1,70\n"), AllOf(HasSubstr("a.csv:3: q"), HasSubstr("--unit q=deg")));
  EXPECT_THAT(refusal("t,q (grad)\n0,1\n1,2\n"), HasSubstr("'grad' cannot be converted"));
  EXPECT_THAT(refusal("t,torque (N mm)\n0,1\n1,2\n"), HasSubstr("gives torque no unit"));
  EXPECT_THAT(refusal("t,u (V)\n0,1\n1,2\n"), HasSubstr("--emg u"));
  EXPECT_THAT(refusal("time,q\n0,1\n2,1\n4,1\n"), HasSubstr("--unit 'time=ms'"));
  EXPECT_THAT(refusal("t,q\n0,1\n1,\n"), HasSubstr("a.csv:3: q"));
  EXPECT_THAT(refusal("t,q\n0,2.9\n1,3.1\n2,-3.0\n"), AllOf(HasSubstr("a.csv:4"), HasSubstr("--unwrap q")));
  EXPECT_THAT(refusal("t,angle\n0,1\n1,2\n"), HasSubstr("--map NAME=COLUMN"));
  EXPECT_THAT(refusal("t,angle\n0,1\n1,2\n", {.map = {{"q", "angel"}}}), HasSubstr("did you mean 'angle'"));
  EXPECT_THAT(refusal("t,angle\n0,1\n1,2\n", {.map = {{"angle", "q"}}}), HasSubstr("--map 'q=angle'"));
  EXPECT_THAT(refusal("t,angle\n0,1\n1,2\n", {.map = {{"torqe", "angle"}}}), HasSubstr("did you mean 'torque'"));
  const auto sine = [](double t) { return std::sin(t); };
  EXPECT_THAT(refusal(Sampled("t,q,qd", 50, 10, {sine, [](double t) { return std::cos(t) / kDegree; }})),
              HasSubstr("57.2 times"));
}

TEST(Matching, TakesTheAnswersThatItsRefusalsAskFor) {
  EXPECT_THAT(Values(Read("t,q\n0,1\n1,70\n", {.units = {{"q", "rad"}}}, &Joint()), "q"), ElementsAre(1, 70));
  EXPECT_THAT(Values(Read("t,torque (N mm)\n0,1\n1,2\n", {.units = {{"torque", "N mm:N m"}}}, &Joint()), "torque"),
              Near({1e-3, 2e-3}));
  EXPECT_THAT(Read("time,q\n0,1\n2,1\n4,1\n", {.units = {{"time", "ms"}}}, &Joint()).recording.times,
              ElementsAre(0, 0.002, 0.004));
  EXPECT_THAT(Values(Read("t,q\n0,2.9\n1,3.1\n2,-3.0\n", {.unwrap = {"q"}}, &Joint()), "q"),
              Near({2.9, 3.1, 360 * kDegree - 3}));
}

TEST(Matching, TrustsTheCleanForm) {
  const Imported imported =
      Read("trial,t,q,qd,u,torque\n0,0,70,1,0.5,1\n0,1,71,1,,\n1,0,0,0,1,2\n1,2,0,0,,\n", {}, &Joint());
  EXPECT_THAT(Values(imported, "q"), ElementsAre(70, 71, 0, 0));
  EXPECT_THAT(Values(imported, "u"), Near({0.5, kMissing, 1, kMissing}));
  EXPECT_EQ(imported.summary.trials, 2);
}

TEST(Velocities, AreExactForAParabolaOnAnUnevenClock) {
  const Imported imported = Read("t,q\n0,0\n0.1,0.01\n0.22,0.0484\n0.3,0.09\n", {}, &Joint());
  EXPECT_THAT(Values(imported, "qd"), Near({0, 0.2, 0.44, 0.6}));
  EXPECT_THAT(imported.summary.absent, ElementsAre("u"));
}

TEST(Files, WithTheSameColumnsAreMoreTrials) {
  const Recording recording =
      Unwrap(TryImport({{"a.csv", "t,q\n0,0\n1,2\n"}, {"b.csv", "T,U,Q (deg)\n5,1,0\n6,0,180\n"}}, {}, &Joint()))
          .recording;
  const std::vector<PlantTrial> trials = ViewForPlant({&recording, 1}, Joint());
  ASSERT_EQ(trials.size(), 2);
  EXPECT_THAT(trials[0].states.origins, ElementsAre(Origin::kMeasured, Origin::kDerived));
  EXPECT_FALSE(trials[0].controls.has(0));
  EXPECT_TRUE(trials[1].controls.has(0));
  EXPECT_FALSE(trials[1].outputs.has(0));
  EXPECT_EQ(trials[0].states.values(1, 1), 2);
  EXPECT_DOUBLE_EQ(trials[1].states.values(1, 0), 180 * kDegree);
  EXPECT_EQ(trials[1].times[0], 5);
}

TEST(Files, WithOtherColumnsAreJoinedWhereTheyOverlap) {
  const Source angle{"angle.csv", "t,q\n0,0\n1,1\n2,4\n"};
  const Source emg{"emg.csv", "u\n0.1\n0.2\n0.3\n0.4\n0.5\n"};
  const Imported imported = Unwrap(TryImport({angle, emg}, {.rate = 2, .shifts = {{"emg.csv", 0.5}}}, &Joint()));
  EXPECT_THAT(imported.recording.times, ElementsAre(0.5, 1, 1.5, 2));
  EXPECT_THAT(Values(imported, "q"), ElementsAre(0.5, 1, 2.5, 4));
  EXPECT_THAT(Values(imported, "qd"), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(Values(imported, "u"), ElementsAre(0.1, 0.2, 0.3, 0.4));

  const auto refusal = [](const std::vector<Source>& files, const ImportOptions& options) {
    return std::string(TryImport(files, options).status().message());
  };
  EXPECT_THAT(refusal({angle, emg}, {.rate = 2, .shifts = {{"emg.csv", 9}}}), HasSubstr("cannot be joined"));
  EXPECT_THAT(refusal({angle, angle, emg}, {.rate = 2}), HasSubstr("has 1 trials but"));
  EXPECT_THAT(refusal({{"a", "t,x,y\n0,1,1\n"}, {"b", "t,x,z\n0,1,1\n"}}, {}),
              HasSubstr("b: x: a has this column too"));
}

TEST(Gaps, AreBridgedOrSplitAtOnlyWhenAsked) {
  const std::string text = "t,x\n0,\n1,1\n2,\n3,3\n4,4\n6,6\n7,7\n8,8\n20,0\n21,1\n";
  EXPECT_THAT(Refusal(text, {.fill_gaps = 2}), HasSubstr("a.csv:10"));
  const Imported imported = Read(text, {.fill_gaps = 2, .split_at_gaps = true});
  EXPECT_THAT(imported.recording.times, ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 20, 21));
  EXPECT_THAT(Values(imported, "x"), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 0, 1));
  EXPECT_EQ(imported.summary.trials, 2);
  EXPECT_EQ(Read("t,x\n0,1\n1,1\n0,1\n1,1\n", {.split_at_gaps = true}).summary.trials, 2);
}

TEST(Import, TakesAStoredRecordingAsItTakesAFile) {
  std::vector<Input> inputs;
  inputs.emplace_back(Read("trial,time,Q (deg)\nb,0,0\nb,1,180\na,0,90\na,1,90\n").recording);
  const Imported imported = Unwrap(Import(std::move(inputs), &Joint(), {.trials = {1}}));
  EXPECT_THAT(Values(imported, "q"), Near({90 * kDegree, 90 * kDegree}));
}

TEST(Import, StopsWhenTheObserverSaysSo) {
  std::vector<Input> inputs;
  inputs.emplace_back(FromSource({"a.csv", "t,x\n0,1\n1,2\n"}));
  EXPECT_TRUE(
      absl::IsCancelled(Import(std::move(inputs), nullptr, {}, [](const Progress&) { return false; }).status()));
}

}  // namespace
}  // namespace understudy::recording

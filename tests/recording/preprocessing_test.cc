#include <fmt/format.h>

#include <cmath>

#include "recording/signal.h"
#include "recording/support.h"

namespace understudy::recording {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using enum Butterworth::Pass;
using enum Butterworth::Ends;
using std::numbers::pi;

// From scipy.signal.sosfiltfilt(butter(order, cutoff, pass, fs=1, output="sos"), x, padtype=ends, padlen=...).
TEST(Butterworth, MatchesSciPy) {
  const std::vector<std::pair<Butterworth, std::vector<double>>> cases = {
      {{kLow, 2, 0.05, kOdd}, {-3.3817653538603665e-13, 0.35686494669635255, -0.14329786018509602, 1.5901514399705932}},
      {{kLow, 5, 0.1, kOdd}, {1.0204510847433568e-14, 0.3569172796108787, -0.14397941793745958, 1.590151439970473}},
      {{kHigh, 4, 0.04, kEven}, {-0.16961956222552715, 0.12064767712047109, 0.20497051024840324, -0.06558560908543935}},
      {{kLow, 1, 0.005, kEven}, {0.5203055981810742, 0.528654661723907, 0.24660022238010237, 0.7882686379784969}}};
  for (const auto& [filter, expected] : cases) {
    std::vector<double> x(400);
    for (int k = 0; k < 400; ++k) x[k] = std::sin(0.05 * k) + 0.3 * std::sin(1.3 * k) + 0.002 * k;
    FilterZeroPhase(filter, x);
    EXPECT_THAT(std::vector({x[0], x[7], x[200], x[399]}), Near(expected, 1e-11));
  }
}

TEST(LowPass, HalvesASineAtItsCutoffWithoutDelayOnEvenAndUnevenClocks) {
  for (const double wobble : {0.0, 0.01}) {
    std::string text = "t,x\n";
    for (int k = 0; k < 1000; ++k) {
      const double t = k / 500.0 + wobble * std::sin(k / 100.0);
      text += fmt::format("{},{}\n", t, std::sin(10 * pi * t));
    }
    const Imported imported = Read(text, {.lowpass = 5});
    for (int k = 400; k < 600; ++k) {
      EXPECT_NEAR(Values(imported, "x")[k], std::sin(10 * pi * imported.recording.times[k]) / 2,
                  wobble == 0 ? 1e-6 : 1e-3);
    }
  }
  EXPECT_THAT(Refusal("t,x\n0,1\n0.1,2\n0.2,1\n", {.lowpass = 5}), HasSubstr("not below half its rate of 10 Hz"));
}

// From SciPy: both filters as above with even ends, abs between them, then division by the peak.
TEST(Emg, MatchesSciPy) {
  const auto burst = [](double t) { return 0.01 + 1e-3 * std::pow(std::sin(pi * t), 2) * std::sin(2 * pi * 137 * t); };
  const std::string text = Sampled("t,flexor (V)", 1000, 1000, {burst});
  const std::vector<double> u = Values(Read(text, {.map = {{"u", "flexor"}}, .emg = {"u"}}, &Joint()), "u");
  EXPECT_THAT(std::vector({u[100], u[250], u[500], u[900]}),
              Near({0.09573775192172491, 0.5010384177932087, 1, 0.09573947871681873}, 1e-9));
  // A rectified sine has the mean 2 / pi.
  EXPECT_NEAR(Values(Read(text, {.emg = {"flexor"}, .mvc = {{"flexor", 2e-3}}}), "flexor (V)")[500], 1 / pi, 1e-3);
}

constexpr const char* kRamps = "trial,t,q\n0,0,0\n0,1,1\n0,2,2\n0,3,3\n0,4,4\n1,0,-1\n1,1,1\n1,2,3\n1,3,5\n";

TEST(Align, PutsACrossingAtOneTimeInEveryTrial) {
  const Imported imported = Read(kRamps, {.align = "q > 2.5", .window = Window{-1, 0.5}, .resample = 2}, &Joint());
  EXPECT_THAT(imported.recording.times, ElementsAre(0, 0.5, 1, 1.5, 0, 0.5, 1, 1.5));
  EXPECT_THAT(Values(imported, "q"), Near({1.5, 2, 2.5, 3, 0.5, 1.5, 2.5, 3.5}));
  EXPECT_THAT(Values(Read(kRamps, {.align = "q>180deg"}, &Joint()), "q"),
              Near({pi - 2, pi - 1, pi, pi - 4, pi - 2, pi}));
  EXPECT_THAT(Values(Read(kRamps, {.align = "max(q)"}), "q"), ElementsAre(1, 2, 3, 4, -1, 1, 3, 5));
}

TEST(Align, NamesTheTrialThatDoesNotFit) {
  EXPECT_THAT(Refusal(kRamps, {.align = "q>4.5"}), HasSubstr("never happens in trial 0"));
  EXPECT_THAT(Refusal(kRamps, {.align = "q>2", .window = Window{-2, 0}}), HasSubstr("trial 1 covers only -1.5 s"));
  EXPECT_THAT(Refusal(kRamps, {.align = "q>x"}), HasSubstr("not a level"));
  EXPECT_THAT(Refusal(kRamps, {.trials = {2}}), HasSubstr("no trial 2"));
  EXPECT_THAT(Refusal(kRamps, {.resample = 1e12}), HasSubstr("limit"));
}

TEST(Cut, MakesATrialOfEachEventButNotOfItsBounces) {
  const Imported imported = Read("t,x,hit\n0,0,1\n1,1,\n2,2,\n3,3,\n4,4,1\n5,5,\n6,6,1\n7,7,\n8,8,1\n9,9,\n10,10,\n",
                                 {.cut = "hit", .window = Window{-1, 2}});
  EXPECT_THAT(Values(imported, "x"), ElementsAre(3, 4, 5, 6, 7, 8, 9, 10));
  EXPECT_THAT(imported.summary.notes, Contains(HasSubstr("left out")));
}

TEST(Window, AloneCropsEachTrial) {
  EXPECT_THAT(Values(Read(kRamps, {.window = Window{1, 2}}), "q"), ElementsAre(1, 2, 1, 3));
}

TEST(Average, GroupsTrialsByTheirStart) {
  const std::string text = "trial,t,q\n0,0,0\n0,1,10\n1,0,5\n1,1,7\n2,3,0.2\n2,4,8\n";
  const Imported imported = Read(text, {.average_by = {{"q", 0}}});
  EXPECT_THAT(imported.recording.times, ElementsAre(0, 1, 0, 1));
  EXPECT_THAT(Values(imported, "q"), Near({0.1, 9, 5, 7}));
  EXPECT_EQ(Read(text, {.average_by = {{"q", 0.1}}}).summary.trials, 3);
  EXPECT_THAT(Refusal(kRamps, {.average_by = {{"q", 2}}}),
              HasSubstr("trials 0 and 1 start alike but differ in length"));
}

}  // namespace
}  // namespace understudy::recording

#include <fmt/format.h>

#include <bit>
#include <random>

#include "recording/support.h"
#include "support/files.h"

namespace understudy::recording {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::Unwrap;

std::string Utf16(std::string_view ascii) {
  std::string bytes = "\xff\xfe";
  for (const char c : ascii) bytes += {c, '\0'};
  return bytes;
}

const std::vector<std::string> kSpellings = {
    "time,x\n0,1.5\n0.5,-2\n1,3000\n",
    "time,x\r\n0,1.5\r\n0.5,-2\r1,3e3",
    "\xef\xbb\xbf\"Time\",\"x\"\n\"0\",\"1.5\"\n\"0.5\",\"-2\"\n\"1\",\"+3000\"\n",
    Utf16("time\tx\r\n0\t1.5\r\n0.5\t-2\r\n1\t3000\r\n"),
    "sep=;\ntime;x;\n0;1,5;\n;;\n0,5;-2;\n1;3\u00a0000,0;\n;;\n",
    "time,x\n0,\"1,5\"\n\"0,5\",\u22122\n1,3000\n",
    "Wrist study\nRate,2\n\ntime, x\n0, 1.5\n   \n0.5, -2\n# a remark\n1, 3000\n",
    "# time x\n   0.0e+00   1.5e+00\n   5.0e-01  -2.0e+00\n   1.0e+00   3.0e+03\n",
    ",time,x\n0,0.0,1.5\n1,0.5,-2.0\n2,1.0,3000.0\n",
    "Clock,Signals\ntime,x\n[ms],[V]\n0,1.5\n500,-2\n1000,3000\n",
    "x,t_ms\n1.5,0\n-2,500\n3000,1000\n",
    "Time,x\n0 sec,1.5\n0.5 sec,-2\n1 sec,3000\n",
    "time,x\n0 days 00:00:00,1.5\n0 days 00:00:00.500000,-2\n0 days 00:00:01,3000\n",
    "timestamp,x\n2024-03-31 00:00:00,1.5\n2024-03-31T00:00:00.5Z,-2\n2024-03-31T01:00:01+01:00,3000\n",
    "time\tx\tEMG 1 of 2\n0\t1.5\n0.5\t-2\n1\t3,000.0\n",
    "time;x\ns;-\n0;1,5\n0,5;-2\n1;3.000,0\n",
    ",x\n0 days 00:00:00,1.5\n0 days 00:00:00.500000,-2\n0 days 00:00:01,3000\n",
    "```csv\ntime|x\n0|1.5\n0.5|-2\n1|3000\n```\n",
};

TEST(Text, ReadsEverySpellingOfOneTableInPiecesOfAnySize) {
  for (const std::string& text : kSpellings) {
    for (const size_t size : {4, 5, 7, 1000}) {
      SCOPED_TRACE(text);
      std::vector<Input> inputs;
      inputs.emplace_back(InputFile{"a.csv", text.size(), [&, at = size_t{0}]() mutable {
                                      return text.substr(std::min(std::exchange(at, at + size), text.size()), size);
                                    }});
      const Imported imported = Unwrap(Import(std::move(inputs), nullptr, {}));
      EXPECT_THAT(Names(imported), ElementsAre("x"));
      EXPECT_THAT(imported.recording.times, ElementsAre(0, 0.5, 1));
      EXPECT_THAT(Values(imported, "x"), ElementsAre(1.5, -2, 3000));
    }
  }
}

TEST(Text, NamesTheLineAndCauseOfWhatItRefuses) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"", "a.csv:", "empty"},
      {"t,x\n", "a.csv:", "no row of numbers"},
      {std::string("PK\3\4\0\0\0", 7), "a.csv:", "neither text nor a MAT file"},
      {"t,x\n0,about 1\n1,2\n2,3\n", "a.csv:2: x:", "'about 1' is not a plain"},
      {"t,x\n0 x,1 y\n1,2\n2,3\n", "a.csv:2:", "is not a"},
      {"t,x\n0,1\n\n1,inf\n2,3\n", "a.csv:4: x:", "finite"},
      {"t,x\n0,1 deg\n1,2 deg\n", "a.csv:2: x:", "'1 deg'"},
      {"t,x\n0,1\n1,#VALUE!\n2,3\n", "a.csv:3: x:", "#VALUE!"},
      {"t,x\n0,1\n1,2\nTotal,3\n", "a.csv:4: t:", "'Total' is not a time"},
      {"t\tx\n0\t1,234\n1\t2,345\n", "a.csv:2: x:", "thousands"},
      {"t;x\n0,0;1.234\n0,5;2,5\n", "a.csv:2: x:", "decimal mark is a comma"},
      {"t,x\n0,1\n1,2,5\n2,3\n", "a.csv:3:", "3 cells"},
      {"t,x,y\n0,1,2\n1,2,3\n2,3", "a.csv:4:", "cut short"},
      {"t,x\n0,1\n1,2\n2,\"3\n3,4\n", "a.csv:4:", "never closed"},
      {"t,x,\"y\" (m)\n0,1,2\n1,2,3\n", "a.csv:1:", "text follows"},
      {"t,x\n0,1\n2,2\n1,3\n", "a.csv:4: t:", "backwards"},
      {"t,x\n0,1\n1,2\n1,3\n", "a.csv:4: t:", "stands still"},
      {"t,x\n0,1\n,2\n2,3\n", "a.csv:3: t:", "no time"},
      {"t,x\n0,1\n1,\n2,3\n", "a.csv:3: x:", "missing"},
      {"t,x\n0,1\n1,NaN\n2,3\n", "a.csv:3: x:", "missing"},
      {"t,x\n0,1\n1,1\n2,1\n4,1\n5,1\n", "a.csv:5:", "gap"},
      {"trial,t,x\n0,0,1\n1,0,1\n0,1,1\n", "a.csv:4: trial:", "resumes"},
      {"x,y\n1,2\n3,4\n", "a.csv:", "--rate"},
      {"time (furlongs),x\n0,1\n1,2\n", "a.csv:2:", "not a unit of time"},
      {"timestamp,x\n1700000000000,1\n1700000000002,1\n1700000000004,1\n", "a.csv:2:", "may not be seconds"},
      {"t,x (\xb0)\n0,1\n1,2\n", "a.csv:1:", "--encoding windows-1252"},
      {"t,x\n0," + std::string(2'000'000, '1'), "a.csv:", "longer than"},
  };
  for (const auto& [text, place, cause] : cases) EXPECT_THAT(Refusal(text), AllOf(HasSubstr(place), HasSubstr(cause)));
}

TEST(Text, DecodesANamedEncoding) {
  EXPECT_EQ(Read("t,x (\xb0)\n0,1\n1,2\n", {.encoding = "windows-1252"}).recording.columns[0].unit, "°");
}

TEST(Text, NumbersColumnsThatHaveNoNames) {
  const Imported imported = Read("5,0.1\n6,0.2\n", {.rate = 4});
  EXPECT_THAT(imported.recording.times, ElementsAre(0, 0.25));
  EXPECT_THAT(Values(imported, "column1"), ElementsAre(5, 6));
  EXPECT_THAT(Read("5,0.1\n6,0.2\n", {.time = "column2"}).recording.times, ElementsAre(0.1, 0.2));
  EXPECT_THAT(Names(Read(",0,1\n0,2.5,3.5\n1,4.5,5.5\n", {.rate = 1})), ElementsAre("0", "1"));
}

TEST(Text, SeesLostRowsInAFrameCounter) {
  EXPECT_THAT(Refusal("frame,x\n7,1\n8,1\n9,1\n12,1\n", {.rate = 100}), AllOf(HasSubstr("a.csv:5"), HasSubstr("gap")));
}

TEST(Text, KeepsWordsAndAnEpisodesEmptyCells) {
  const Imported imported =
      Read("trial,t,q,qd,obstacle.0.x,outcome,note\n0,0,1,0,,,a\n0,1,1,0,5,\"a\n\x1b crash\",b\n0,2,1,0,,ok,c\n", {},
           &Joint());
  EXPECT_THAT(Names(imported), ElementsAre("q", "qd", "obstacle.0.x", "outcome"));
  EXPECT_THAT(Values(imported, "obstacle.0.x"), Near({kMissing, 5, kMissing}));
  EXPECT_THAT(Values(imported, "outcome"), Near({kMissing, 0, 1}));
  EXPECT_THAT(imported.recording.Find("outcome")->words, ElementsAre("a   crash", "ok"));
  EXPECT_THAT(imported.summary.ignored, ElementsAre("note"));
}

constexpr const char* kOpenSim =
    "\nCoordinates\nversion=1\nnRows=3\nnColumns=4\ninDegrees=yes\nendheader\ntime\tknee\tpelvis_tx\tknee_beta\n"
    "   0.00\t  90.0\t  0.5\t 1.5\n   0.01\t  45.0\t  0.6\t 0.7\n";

TEST(OpenSim, ConvertsOnlyAngles) {
  const Imported plain = Read(kOpenSim);
  EXPECT_THAT(Values(plain, "knee"), ElementsAre(90, 45));
  EXPECT_THAT(plain.summary.notes, Contains(HasSubstr("promises 3 samples")));
  EXPECT_THAT(Values(Read(kOpenSim, {.map = {{"q", "knee"}}}, &Joint()), "q"), Near({90 * kDegree, 45 * kDegree}));
  EXPECT_THAT(Values(Read(kOpenSim, {.map = {{"q", "knee_beta"}}}, &Joint()), "q"), ElementsAre(1.5, 0.7));
  EXPECT_THAT(Refusal(kOpenSim, {.map = {{"q", "pelvis_tx"}}}, &Joint()), HasSubstr("'m' cannot be converted to rad"));
}

TEST(Vicon, JoinsItsSectionsByFrameAndSubFrame) {
  const Imported imported = Read(
      "Devices,,,\r\n200,,,\r\n,,Analog,\r\nFrame,Sub Frame,1,2\r\n,,V,V\r\n"
      "3,0,1,-1E-05\r\n3,1,2,0\r\n4,0,3,0\r\n4,1,4,0\r\n\r\n"
      "Trajectories\r\n100\r\n,,S:A,,S:B,\r\nFrame,Sub "
      "Frame,X,Y,X,Y\r\n,,mm,mm,mm,mm\r\n3,0,10,0,0,0\r\n4,0,20,0,0,0\r\n");
  EXPECT_THAT(Names(imported), ElementsAre("1", "2", "S:A:X", "S:A:Y", "S:B:X", "S:B:Y"));
  EXPECT_THAT(imported.recording.times, ElementsAre(0.02, 0.025, 0.03));
  EXPECT_THAT(Values(imported, "1"), ElementsAre(1, 2, 3));
  EXPECT_THAT(Values(imported, "S:A:X"), Near({10, 15, 20}));
  EXPECT_EQ(imported.recording.Find("S:A:X")->unit, "mm");
}

TEST(Delsys, GivesEachChannelItsOwnClock) {
  const Imported imported = Read(
      "Label: S 1: GYRO Sampling frequency: 5.0e+001 Number of points: 3 start: 0.0e+000 Unit: °/s Domain Unit: s\n"
      "Label: S 1: EMG Sampling frequency: 1.0e+002 Number of points: 5 start: 0.0e+000 Unit: V Domain Unit: s\n"
      "Start Trigger Method: None\n\nX[s],\"S 1: GYRO\",X[s],\"S 1: EMG\"\n"
      "0.0,0,0.0,1\n0.02,180,0.01,2\n0.04,0,0.02,3\n,,0.03,4\n,,0.04,5\n",
      {.map = {{"qd", "S 1: GYRO"}}, .keep = {"S 1: EMG"}}, &Joint());
  EXPECT_THAT(Values(imported, "qd"), Near({0, 90 * kDegree, 180 * kDegree, 90 * kDegree, 0}));
  EXPECT_THAT(Values(imported, "S 1: EMG"), ElementsAre(1, 2, 3, 4, 5));
  EXPECT_NEAR(imported.summary.columns[0].rate, 50, 1e-9);
}

TEST(Text, ReadsBackAnyDoubleBitForBit) {
  std::mt19937_64 random(1);
  std::string text = "trial,t,x\n";
  std::vector<double> written = {-0.0, 5e-324, 1.7976931348623157e308};
  while (written.size() < 5000) {
    if (const auto value = std::bit_cast<double>(random()); std::isfinite(value)) written.push_back(value);
  }
  for (size_t k = 0; k < written.size(); ++k) text += fmt::format("0,{},{}\n", k, written[k]);
  const std::vector<double> read = Values(Read(text), "x");
  ASSERT_EQ(read.size(), written.size());
  EXPECT_EQ(std::memcmp(read.data(), written.data(), read.size() * sizeof(double)), 0);
}

TEST(Text, GivesAWellFormedRecordingOrARefusalForAnyDamage) {
  std::mt19937 random(2);
  const std::string alphabet("0159.,;\t\n\r\" -#eN:(\xff\0", 20);
  std::vector<std::string> seeds = kSpellings;
  seeds.insert(seeds.end(), {kOpenSim, "trial,t,q,X[s],u\n0,0,1,0,1\n0,1,2,2,\n1,0,1,,\n",
                             "Devices\n2\nFrame,Sub Frame,q\n,,V\n1,0,1\n1,1,2\n2,0,3\n"});
  for (int round = 0; round < 4000; ++round) {
    std::string text = seeds[random() % seeds.size()];
    for (unsigned edits = 1 + random() % 3; edits > 0; --edits) {
      text.replace(random() % text.size(), random() % 3, random() % 2, alphabet[random() % alphabet.size()]);
    }
    const ImportOptions repairs{.rate = 10, .fill_gaps = 1, .split_at_gaps = true, .lowpass = 0.1};
    const auto imported =
        TryImport({{"a.csv", text}}, round % 2 == 0 ? ImportOptions() : repairs, round % 5 == 0 ? &Joint() : nullptr);
    if (!imported.ok()) {
      ASSERT_EQ(imported.status().code(), absl::StatusCode::kInvalidArgument) << text;
      continue;
    }
    const Recording& recording = imported->recording;
    ASSERT_EQ(recording.trials.back().end, recording.times.size()) << text;
    for (const Column& column : recording.columns) ASSERT_EQ(column.values.size(), recording.times.size()) << text;
    for (const Trial& trial : recording.trials) {
      for (size_t row = trial.begin + 1; row < trial.end; ++row)
        ASSERT_LT(recording.times[row - 1], recording.times[row]) << text;
    }
  }
}

}  // namespace
}  // namespace understudy::recording

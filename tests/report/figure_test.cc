#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "report/overlay.h"
#include "report/scale.h"
#include "report/svg.h"

namespace understudy::report {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

std::vector<std::string> Labels(std::initializer_list<double> values, const Axis& axis = {}) {
  Extent extent(axis);
  for (const double value : values) extent.Add(value);
  const Scale scale(axis, extent, 0);
  std::vector<std::string> labels;
  for (const Tick& tick : scale.ticks()) labels.push_back(tick.label);
  return labels;
}

std::string Svg(const Panel& panel) { return RenderSvg(std::vector<Figure>{{.panels = {panel}}}); }

TEST(Scale, TicksAreRound) {
  EXPECT_THAT(Labels({0, 0.3}), ElementsAre("0", "0.05", "0.10", "0.15", "0.20", "0.25", "0.30"));
  EXPECT_THAT(Labels({-13, 21, NAN, INFINITY, 1e308}), ElementsAre("−10", "0", "10", "20"));
  EXPECT_THAT(Labels({0, 7e-6}), ElementsAre("0", "2×10⁻⁶", "4×10⁻⁶", "6×10⁻⁶"));
  EXPECT_THAT(Labels({0, 2}, {.whole = true}), ElementsAre("0", "1", "2"));
  EXPECT_THAT(Labels({0.02, 5, 0, -1}, {.logarithmic = true}), ElementsAre("10⁻²", "10⁻¹", "10⁰", "10¹"));
}

TEST(Scale, RoundingErrorsAreDrawnFlat) {
  EXPECT_THAT(Labels({10, 10 + 1e-13}), ElementsAre("9.0", "9.5", "10.0", "10.5", "11.0"));
  EXPECT_THAT(Labels({0, 1e-17}), ElementsAre("−1.0", "−0.5", "0", "0.5", "1.0"));
}

TEST(Thinned, KeepsEndsAndSpikes) {
  Series series{.x = std::vector<double>(100'001), .y = std::vector<double>(100'001)};
  for (int i = 0; i < series.x.size(); ++i) series.x[i] = i;
  series.y[31'234] = 7;
  series.y[31'235] = -3;
  const Series thin = Thinned(series);
  EXPECT_LE(thin.x.size(), kMostPoints);
  EXPECT_TRUE(std::ranges::is_sorted(thin.x));
  EXPECT_THAT(thin.x, ::testing::IsSupersetOf({0, 31'234, 31'235, 100'000}));
  EXPECT_EQ(std::ranges::max(thin.y), 7);
}

TEST(Overlay, SamplesManyRunsOverTheRangeOfAllThatDidNotFail) {
  Overlay overlay({.duration = 1, .steps = 1}, {{"u"}}, Series::Mark::kSteps, "start");
  for (int i = 0; i < 1000; ++i) overlay.Add(Matrix::Constant(1, 1, i), i == 999);
  const std::vector<Series> series = overlay.Panels()[0].series;
  EXPECT_THAT(series[0].low, ElementsAre(0, 0));
  EXPECT_THAT(series[0].high, ElementsAre(998, 998));
  EXPECT_EQ(series.size(), 1 + 32);
  EXPECT_THAT(series.back().y, ElementsAre(992, 992));
  EXPECT_THAT(overlay.Caption(), HasSubstr("32 of 1000 starts"));
}

TEST(Svg, EscapesEveryLabel) {
  const std::string text = "<a>&\x01";
  const Panel panel{text, {text, text, false, false, {text}}, {text, text}, {{.label = text, .x = {0}, .y = {0}}}};
  const std::string svg = RenderSvg(std::vector<Figure>{{text, text, {panel}}});
  EXPECT_THAT(svg, HasSubstr("&lt;a&gt;&amp; "));
  EXPECT_THAT(svg, Not(::testing::AnyOf(HasSubstr("<a>"), HasSubstr("\x01"))));
}

TEST(Svg, LeavesAGapWhereAValueIsNotFinite) {
  for (const Series::Mark mark :
       {Series::Mark::kLine, Series::Mark::kSteps, Series::Mark::kBand, Series::Mark::kBars, Series::Mark::kPoints}) {
    const std::vector<double> y = {0, 1, NAN, INFINITY, 2, 3};
    const std::string svg = Svg({.series = {{.mark = mark, .x = {0, 1, 2, 3, 4, 5}, .y = y, .low = y, .high = y}}});
    EXPECT_THAT(svg, Not(::testing::ContainsRegex("nan|inf")));
    if (mark <= Series::Mark::kBand) EXPECT_THAT(svg, ::testing::ContainsRegex("d=\"M[^M\"]+M[^M\"]+\""));
  }
}

TEST(Svg, NeitherAFarLimitNorAnOutlierSquashesTheData) {
  const Series data{.x = {0, 1}, .y = {0, 1}};
  const Series outlier{.outlier = true, .x = {0, 1}, .y = {0, 1e9}};
  EXPECT_THAT(Svg({.series = {data}, .limits = {2}}), HasSubstr(">limit<"));
  EXPECT_EQ(Svg({.series = {data}, .limits = {100}}), Svg({.series = {data}}));
  EXPECT_THAT(Svg({.series = {data, outlier}}), Not(HasSubstr("10⁹")));
  EXPECT_THAT(Svg({.series = {outlier}}), HasSubstr("10⁹"));
}

}  // namespace
}  // namespace understudy::report

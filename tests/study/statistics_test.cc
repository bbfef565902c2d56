#include "study/statistics.h"

#include <gmock/gmock.h>

#include "study/measure.h"

namespace understudy::study {
namespace {

using ::testing::DoubleEq;
using ::testing::ElementsAre;

struct Reference {
  std::vector<double> differences;
  double statistic, p, normal_p, low, high;
};

// From SciPy 1.17: wilcoxon by every permutation (the first two), by "exact" (the next two) and by "asymptotic", and
// the interval of ttest_1samp.
const std::vector<Reference> kFromScipy = {
    {{0, 1, 3, 4, -3, -2, 3, 4, -2}, 10.0, 0.3125, 0.25908645318157586, -1.2317311357566574, 3.009508913534435},
    {{-1, 4, 0, -2, 4, -2, 0, 2, 1, -4, -4, 4, 3, 4, 1, 4},
     34.0,
     0.26171875,
     0.2379537937498778,
     -0.6555306803003931,
     2.405530680300393},
    {{-19, 17,  -28, 10,  23, 25,  22, 3,  -4,  29,  20, -1, 16, 8,  -7,
      14,  -21, -18, -24, 26, -30, 2,  12, -13, -15, -5, 6,  9,  11, 27},
     185.0,
     0.338741784915328,
     0.3285710735610371,
     -3.467583740345105,
     9.800917073678438},
    {{15, 45,  9, -39, 33, 49, -32, 38, -30, 44, 26, 19, -25, 16,  37,  34, 42,  -5,  -3, 23, 21, 36, 1,  17, 14,
      -7, -10, 6, 2,   12, 47, 31,  40, 48,  27, 11, -8, -24, -22, -35, 43, -20, -28, 41, 4,  46, 18, 50, 13, -29},
     317.0,
     0.0015962870115284744,
     0.0019756016200756514,
     5.256337467288073,
     20.383662532711927},
    {{0,  6, -2, 5,  4,  4, 1,  5, -4, -4, 6,  0, -1, 3,  -2, 2,  5,  4,  -4, 6, 3,  3, -3, 6,
      -1, 6, -3, -4, 5,  2, -1, 6, 6,  -5, 2,  4, 3,  2,  1,  1,  -2, -4, -1, 3, 6,  6, -3, -5,
      6,  3, 4,  4,  -1, 5, 2,  2, -1, -1, -1, 3, 1,  -5, -5, -3, 0,  2,  6,  4, -2, 1},
     667.5,
     0.003120421597395747,
     0.003120421597395747,
     0.4627682911218749,
     2.137231708878125},
};

TEST(SignedRank, MatchesScipyWithTiesAndZeros) {
  for (const Reference& reference : kFromScipy) {
    const SignedRank test = TestSignedRank(reference.differences);
    EXPECT_EQ(test.statistic, reference.statistic);
    EXPECT_NEAR(test.p, reference.p, 1e-13);
    EXPECT_NEAR(test.normal_p, reference.normal_p, 1e-13);
    const Estimate estimate = EstimateMean(reference.differences);
    EXPECT_NEAR(estimate.low, reference.low, 1e-11);
    EXPECT_NEAR(estimate.high, reference.high, 1e-11);
  }
}

TEST(SignedRank, IsTheSignTestWhenEveryDifferenceTies) {
  const SignedRank all = TestSignedRank(std::vector(20, -0.5));
  EXPECT_EQ(all.p, 2 * 0x1p-20);
  EXPECT_EQ(all.rank_biserial, -1);
  const SignedRank most = TestSignedRank(std::vector<double>{1, 1, 1, 1, 1, -1, 0});
  EXPECT_DOUBLE_EQ(most.p, 2 * (1 + 6) / 64.0);
  EXPECT_DOUBLE_EQ(most.rank_biserial, 4 / 6.0);
}

TEST(SignedRank, FindsNothingInZerosAlone) {
  const SignedRank test = TestSignedRank(std::vector(5, 0.0));
  EXPECT_EQ(test.ranked, 0);
  EXPECT_EQ(test.p, 1);
}

TEST(Differences, TieWhereOnlyRoundingDiffers) {
  const std::vector<double> differences =
      Differences(std::vector{0.1, 0.3, 0.9, 0.3, 0.0}, std::vector{0.3, 0.5, 0.7, 0.1 + 0.2, 0.2 + 1e-9});
  EXPECT_EQ(differences[0], differences[1]);
  EXPECT_EQ(differences[0], -differences[2]);
  EXPECT_EQ(differences[3], 0);
  EXPECT_GT(differences[4], differences[0]);
}

TEST(Holm, StepsDownAndNeverFalls) {
  EXPECT_THAT(AdjustByHolm(std::vector{0.04, 0.01, 0.6, 0.011, 0.7}),
              ElementsAre(DoubleEq(0.12), DoubleEq(0.05), 1, DoubleEq(0.05), 1));
}

TEST(Measure, WeighsParticipantsAlikeAndPairsOnlyThoseWithBothValues) {
  Measure measure("time", 2, 2);
  for (const double value : {1, 2, 3}) measure.Add("a", 0, 0, value);
  measure.Add("a", 0, 1, 4);
  measure.Add("a", 1, 0, 7);
  measure.Add("a", 1, 1, INFINITY);
  measure.Add("b", 0, 0, 10);

  EXPECT_EQ(measure.Summarise(0, 0).mean, 6);
  EXPECT_THAT(measure.Means(0, kAllScenes), ElementsAre(std::pair("a", 3.0)));
  const std::vector<Comparison> comparisons = measure.Compare();
  ASSERT_EQ(comparisons.size(), 1);
  EXPECT_EQ(comparisons[0].scene, 0);
  EXPECT_EQ(comparisons[0].difference.count, 1);
  EXPECT_EQ(comparisons[0].difference.mean, 5);
  EXPECT_TRUE(std::isnan(comparisons[0].difference.low));
}

}  // namespace
}  // namespace understudy::study

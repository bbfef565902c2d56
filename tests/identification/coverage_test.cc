// Over many seeded data sets, the truth must lie within two standard errors about 95 times in 100, and the errors must
// not buy that by being much wider than the estimates' real scatter.
#include <gtest/gtest.h>

#include <cmath>

#include "identification/synthetic.h"
#include "support/files.h"

namespace understudy::identification {
namespace {

using Trials = std::vector<recording::PlantTrial>;

void ExpectHonestErrors(const std::function<Trials(unsigned seed)>& data) {
  constexpr int kSets = 100;
  const std::array<double, 2> truth = {30, 0.4};
  std::array<int, 2> covered = {};
  std::array<double, 2> scatter = {};
  std::array<double, 2> claimed = {};
  for (unsigned seed = 0; seed < kSets; ++seed) {
    const Identification result =
        testing::Unwrap(IdentifyText(kPendulum, data(seed), {.fit = {"gravity", "damping"}, .hold_out = 0}));
    EXPECT_TRUE(result.converged) << seed;
    for (int i = 0; i < 2; ++i) {
      const double miss = result.parameters[i].value - truth[i];
      covered[i] += std::abs(miss) < 2 * result.parameters[i].standard_error ? 1 : 0;
      scatter[i] += miss * miss / kSets;
      claimed[i] += result.parameters[i].standard_error / kSets;
    }
  }
  for (int i = 0; i < 2; ++i) {
    EXPECT_GE(covered[i], 89) << "parameter " << i;
    EXPECT_LT(claimed[i], 2 * std::sqrt(scatter[i])) << "parameter " << i;
    ::testing::Test::RecordProperty("covered" + std::to_string(i), covered[i]);
    ::testing::Test::RecordProperty("width" + std::to_string(i), std::to_string(claimed[i] / std::sqrt(scatter[i])));
  }
}

Trials NoisyAngle(const Sampling& sampling, double correlation) {
  Trials trials = Synthesise(Pendulum(), sampling);
  AddNoise(trials, 0, 0.01, sampling.seed, correlation);
  DeriveVelocity(trials);
  return trials;
}

TEST(StandardErrors, HoldUnderWhiteNoiseWithADerivedVelocity) {
  ExpectHonestErrors([](unsigned seed) { return NoisyAngle({.trials = 3, .substeps = 1, .seed = seed}, 0); });
}

TEST(StandardErrors, HoldUnderCorrelatedNoise) {
  ExpectHonestErrors([](unsigned seed) { return NoisyAngle({.trials = 3, .substeps = 1, .seed = seed}, 0.95); });
}

TEST(StandardErrors, HoldForOneTrialUnderCorrelatedNoise) {
  ExpectHonestErrors([](unsigned seed) { return NoisyAngle({.rows = 600, .substeps = 1, .seed = seed}, 0.95); });
}

class DisturbedMovement : public ::testing::TestWithParam<double> {};
INSTANTIATE_TEST_SUITE_P(StandardErrors, DisturbedMovement, ::testing::Values(0.02, 0.05, 0.2, 1));

TEST_P(DisturbedMovement, Hold) {
  ExpectHonestErrors([](unsigned seed) {
    return NoisyAngle({.trials = 2, .rows = 400, .substeps = 1, .push = GetParam(), .seed = seed}, 0);
  });
}

}  // namespace
}  // namespace understudy::identification

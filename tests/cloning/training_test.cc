#include "cloning/training.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <numeric>

#include "cloning/backpropagation.h"
#include "simulation/normal_stream.h"

namespace understudy::cloning {
namespace {

// Two outputs of very different sizes, from inputs that are far from zero, and one that never varies.
Samples Waves(int count, double noise, uint64_t seed) {
  simulation::NormalStream normal({seed});
  Samples samples(3, 2);
  for (int i = 0; i < count; ++i) {
    const double a = (4 * normal.Uniform()) - 2;
    const double b = (2 * normal.Uniform()) - 1;
    samples.Add(std::array{100 + a, 1e-3 * b, 7.1},
                std::array{std::sin(a) + (noise * normal()), 500 * (a * b + noise * normal())}, 1 + (i % 3));
  }
  return samples;
}

// In double precision, and by the definition.
double SummedLoss(const Network& network, const Samples& samples) {
  double loss = 0;
  for (size_t i = 0; i < samples.size(); ++i) {
    const Vector sample = Eigen::VectorXf::Map(samples[i].data(), 6).cast<double>();
    Vector values =
        (sample.head(3) - network.input_mean.cast<float>().cast<double>()).cwiseProduct(network.input_scale);
    for (const Network::Layer& layer : network.layers) {
      values = (layer.weights.transpose().lazyProduct(values) + layer.biases).eval();
      if (&layer != &network.layers.back()) values = values.array().tanh();
    }
    values -= (sample.segment(3, 2) - network.output_mean).cwiseQuotient(network.output_scale);
    loss += sample[5] * values.squaredNorm() / 2;
  }
  return loss;
}

TEST(Backpropagation, MatchesFiniteDifferencesAtEveryVectorWidth) {
  const Samples samples = Waves(7, 0, 1);
  Network network = NewNetwork(samples, std::array{70, 19}, 2);
  for (Network::Layer& layer : network.layers) {
    layer.weights *= 4;  // Far into tanh's bends.
    layer.biases.setLinSpaced(-0.5, 0.5);
  }
  std::vector<size_t> all(samples.size());
  std::iota(all.begin(), all.end(), 0);
  for (const Arithmetic& arithmetic : SupportedArithmetic()) {
    SCOPED_TRACE(arithmetic.lanes);
    Backpropagation passes(network, 9, arithmetic);
    const std::vector<float> weights = passes.Pack(network);
    std::vector<float> gradient(weights.size());
    passes.Forward(weights, Waves(8, 0, 3), std::array<size_t, 8>{0, 1, 2, 3, 4, 5, 6, 7});  // It must leave no trace.
    const double loss = SummedLoss(network, samples);
    EXPECT_NEAR(passes.Forward(weights, samples, all), loss, 1e-5 * loss);
    passes.Backward(weights, gradient);
    Network slopes = network;
    passes.Unpack(gradient, slopes);
    EXPECT_EQ(passes.Pack(slopes), gradient) << "the padding has none";

    const auto check = [&](double& weight, double slope) {
      const double kept = std::exchange(weight, weight + 1e-6);
      const double expected = (SummedLoss(network, samples) - loss) / 1e-6;
      weight = kept;
      EXPECT_NEAR(slope, expected, 1e-3 * (1 + std::abs(expected)));
    };
    for (size_t i = 0; i < network.layers.size(); ++i) {
      Network::Layer& layer = network.layers[i];
      for (int k = 0; k < layer.weights.size(); k += 37) check(layer.weights(k), slopes.layers[i].weights(k));
      check(layer.biases.tail(1)[0], slopes.layers[i].biases.tail(1)[0]);
    }
  }
}

// Adam's first step moves every weight by the rate, against its gradient (Kingma and Ba, 2015, section 2.1).
TEST(Arithmetic, TakesAdamsFirstStepAtEveryVectorWidth) {
  for (const Arithmetic& arithmetic : SupportedArithmetic()) {
    std::vector<float> gradient(48, 3), first(48), second(48), weights(48, 1), average(48, 1);
    gradient.back() = -0.01;
    arithmetic.update({48, gradient.data(), first.data(), second.data(), weights.data(), average.data(),
                       0.1F * std::sqrt(1 - Update::kSecondDecay) / (1 - Update::kFirstDecay), 0.5, 0.25});
    EXPECT_NEAR(weights.front(), 0.4, 1e-5);
    EXPECT_NEAR(weights.back(), 0.6, 1e-5);
    EXPECT_NEAR(average.back(), 0.9, 1e-5);
  }
}

TEST(Training, LearnsAFunctionWhateverItsUnits) {
  const Samples samples = Waves(2000, 0, 1);
  Network network = NewNetwork(samples, std::array{32, 32}, 0);
  EXPECT_LT(Train(network, samples, Waves(200, 0, 2), {}).validation, 1e-3);
  Evaluator evaluate(network);
  const std::span<const double> outputs = evaluate(std::array{101.0, 5e-4, /*never seen:*/ -1e6});
  EXPECT_NEAR(outputs[0], std::sin(1), 0.03);
  EXPECT_NEAR(outputs[1], 250, 15);
}

TEST(Training, StopsEarlyAndKeepsTheBestEpoch) {
  const Samples samples = Waves(60, 1, 1);
  const Samples held_out = Waves(300, 1, 2);
  Network network = NewNetwork(samples, std::array{64, 64}, 0);
  std::vector<double> seen;
  const Losses kept = Train(network, samples, held_out, {.epochs = 1000, .batch = 8}, [&](const Losses& losses) {
    seen.push_back(losses.validation);
    return true;
  });
  EXPECT_LT(seen.size(), 300);
  EXPECT_EQ(kept.validation, std::ranges::min(seen));
  EXPECT_NEAR(SummedLoss(network, held_out) / 600, kept.validation, 1e-5);
}

TEST(Training, DependsOnlyOnItsSeed) {
  const Samples samples = Waves(300, 0.1, 1);
  const auto train = [&](uint64_t seed) {
    Network network = NewNetwork(samples, std::array{8}, 0);
    Train(network, samples, samples, {.epochs = 3, .seed = seed});
    return network.layers[0].weights;
  };
  EXPECT_EQ(train(1), train(1));
  EXPECT_NE(train(1), train(2));
}

}  // namespace
}  // namespace understudy::cloning

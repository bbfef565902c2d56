#include "symbolic/compiler.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <numbers>

#include "support/files.h"
#include "symbolic/loops.h"
#include "symbolic/random_expression.h"
#include "symbolic/traverse.h"

namespace understudy::symbolic {
namespace {

namespace fs = std::filesystem;
using testing::Unwrap;

class EveryWidth : public ::testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Compiler, EveryWidth, ::testing::Values(2, 4, 8));

// The interpreter uses the C library. Outputs overwrite the inputs, in kernels long enough for many basic blocks.
TEST_P(EveryWidth, AgreesWithTheCLibraryOnRandomGraphs) {
  Compiler compiler({.max_lanes = GetParam()});
  for (int seed = 0; seed < 10; ++seed) {
    std::mt19937 random(seed);
    std::optional<Tape> reference;
    const auto program = Unwrap(compiler.Compile(std::to_string(seed), [&](Graph& graph) {
      const Exprs x = graph.Variables(30);
      const Exprs parameters = graph.Parameters(2);
      const Exprs y = testing::RandomExpressions(Join({x, parameters}), 30, random);
      reference.emplace(Join({x, parameters}), y);
      return ProgramSource{parameters, {{{x, y}}}};
    }));
    const LaneArray constants = program->ConstantsArray();
    const LaneArray values = program->ArrayFor(0, 0);
    std::vector<std::vector<double>> expected;
    for (int lane = 0; lane < program->lanes(); ++lane) {
      const std::vector<double> point = testing::RandomPoint(32, random);
      values.Set(0, 0, lane, std::span(point).first(30));
      constants.Set(0, 0, lane, program->Constants(std::span(point).last(2)));
      expected.push_back((*reference)(point));
    }
    program->kernel(0)(constants.row(), values.row());
    for (int lane = 0; lane < program->lanes(); ++lane) {
      for (int i = 0; i < 30; ++i) EXPECT_NEAR(values.at(i, lane), expected[lane][i], 1e-11) << "seed " << seed;
    }
  }
}

// Loops within a loop, on items that hold numbers, parameters and one another's values, beside the same written out.
TEST_P(EveryWidth, LoopsAgreeWithTheirItemsWrittenOut) {
  Compiler compiler({.max_lanes = GetParam()});
  for (int seed = 0; seed < 5; ++seed) {
    std::mt19937 random(seed);
    std::optional<Tape> written_out;
    std::optional<Tape> looped;
    const auto program = Unwrap(compiler.Compile(std::to_string(seed), [&](Graph& graph) {
      const Exprs x = graph.Variables(12);
      const Exprs parameters = graph.Parameters(1);
      const Exprs pair = graph.Variables(2);
      const Exprs formulas = testing::RandomExpressions(Join({pair, x, parameters}), 2, random);
      const std::vector<Exprs> items = {{x[0], x[1], x[2]}, {0.5, x[0] * x[3], x[2]}, {parameters[0], 0, x[2]}};
      const auto results = [&](size_t least_operations) {
        const auto inner = [&](const Exprs& two) { return Substitute(formulas, pair, two); };
        const auto outer = [&](const Exprs& item) {
          const auto both = Map(std::vector<Exprs>{{item[0], item[1]}, {item[1], item[2]}}, inner, least_operations);
          return Exprs{both[0][0] * both[1][1], both[0][1] + item[0], item[1], x[4] * x[5]};
        };
        const std::vector<Exprs> all = Map(items, outer, least_operations);
        return Substitute(Join({all[0], all[1], all[2]}), std::span(x).first(1), Exprs{x[0] + x[6]});
      };
      written_out.emplace(Join({x, parameters}), results(1'000'000));
      const Exprs y = results(0);
      looped.emplace(Join({x, parameters}), y);
      return ProgramSource{parameters, {{{x, y}}}};
    }));
    ASSERT_TRUE(written_out->loops().empty());
    ASSERT_FALSE(looped->loops().empty());
    const std::vector<double> point = testing::RandomPoint(13, random);
    const LaneArray values = program->ArrayFor(0, 0);
    values.Set(0, 0, 1, std::span(point).first(12));
    program->kernel(0)(program->ConstantsInEveryLane(std::span(point).last(1)).row(), values.row());
    const std::vector<double> expected = (*written_out)(point);
    for (int i = 0; i < 12; ++i) {
      EXPECT_NEAR(values.at(i, 1), expected[i], 1e-11) << "seed " << seed;
      EXPECT_NEAR((*looped)(point)[i], expected[i], 1e-11) << "seed " << seed;
    }
  }
}

TEST_P(EveryWidth, SinesAndCosinesAreThoseOfTheCLibrary) {
  Compiler compiler({.max_lanes = GetParam()});
  const auto program = Unwrap(compiler.Compile("", [](Graph& graph) {
    const Expr x = graph.Variable();
    return ProgramSource{{}, {{{{x}, {Sin(x), Cos(x)}}}}};
  }));
  const LaneArray values = program->ArrayFor(0, 0);
  const auto of = [&](double angle) {
    values.at(0, 0) = angle;
    program->kernel(0)(nullptr, values.row());
    return std::pair(values.at(0, 0), values.at(1, 0));
  };
  std::mt19937 random(1);
  for (int i = 0; i < 20'000; ++i) {
    const double size = std::pow(10, (i % 20) - 10);
    const double angle = i < 100 ? i * std::numbers::pi / 4 : std::uniform_real_distribution(-size, size)(random);
    const auto [sine, cosine] = of(angle);
    ASSERT_NEAR(sine, std::sin(angle), (5e-16 * std::abs(sine)) + (1e-31 * std::abs(angle))) << angle;
    ASSERT_NEAR(cosine, std::cos(angle), (5e-16 * std::abs(cosine)) + (1e-31 * std::abs(angle))) << angle;
  }
  for (const double huge : {1e16, -1e30, 1e300}) EXPECT_NEAR(std::hypot(of(huge).first, of(huge).second), 1, 1e-12);
  for (const double none : {std::nan(""), HUGE_VAL}) EXPECT_TRUE(std::isnan(of(none).first + of(none).second));
}

TEST_P(EveryWidth, OneLanesValueDoesNotChangeAnothersResult) {
  Compiler compiler({.max_lanes = GetParam()});
  const auto program = Unwrap(compiler.Compile("", [](Graph& graph) {
    const Expr x = graph.Variable();
    return ProgramSource{{}, {{{{x}, {Sin(x), Cos(x), Apply(Op::kTan, x), Sin(2 * x)}}}}};
  }));
  const auto results_beside = [&](double angle, double neighbour) {
    const LaneArray values = program->ArrayFor(0, 0);
    values.Broadcast(0, 0, neighbour);
    values.at(0, 0) = angle;
    program->kernel(0)(nullptr, values.row());
    std::vector<double> results(4);
    values.Get(0, 0, 0, results);
    return results;
  };
  for (int i = 0; i < 300; ++i) {
    for (const double neighbour : {20.0, 1e9, 1e200, std::nan("")}) {
      EXPECT_EQ(results_beside(0.1 * i, neighbour), results_beside(0.1 * i, 0));
    }
  }
}

class Cache : public ::testing::Test {
 protected:
  ~Cache() override { fs::remove_all(folder_); }

  static double Scaled(Compiler& compiler, double factor) {
    const auto program = Unwrap(compiler.Compile(std::to_string(factor), [&](Graph& graph) {
      const Expr x = graph.Variable();
      return ProgramSource{{}, {{{{x}, {factor * x}}}}};
    }));
    const LaneArray values = program->ArrayFor(0, 0);
    values.at(0, 0) = 10;
    program->kernel(0)(nullptr, values.row());
    return values.at(0, 0);
  }

  std::vector<fs::path> Objects() const {
    std::vector<fs::path> paths;
    for (const auto& entry : fs::directory_iterator(folder_)) {
      if (entry.file_size() > 0) paths.push_back(entry.path());
    }
    return paths;
  }

  fs::path folder_ = fs::path(::testing::TempDir()) / fmt::format("understudy-kernels-{}", getpid());
};

TEST_F(Cache, RemembersInMemoryAndAcrossProcesses) {
  Compiler first({.cache_folder = folder_});
  EXPECT_EQ(Scaled(first, 3), 30);
  EXPECT_EQ(Scaled(first, 3), 30);
  EXPECT_EQ(first.statistics().compilations, 1);
  EXPECT_EQ(first.statistics().memory_hits, 1);
  Compiler second({.cache_folder = folder_});
  EXPECT_EQ(Scaled(second, 3), 30);
  EXPECT_EQ(Scaled(second, 4), 40);
  EXPECT_EQ(second.statistics().disk_hits, 1);
  EXPECT_EQ(second.statistics().compilations, 1);
}

TEST_F(Cache, CompilesAgainWhatIsDamaged) {
  Compiler first({.cache_folder = folder_});
  Scaled(first, 3);
  ASSERT_EQ(Objects().size(), 1);
  std::fstream(Objects()[0], std::ios::in | std::ios::out).seekp(140) << "damage";
  Compiler second({.cache_folder = folder_});
  EXPECT_EQ(Scaled(second, 3), 30);
  EXPECT_EQ(second.statistics().compilations, 1);
}

TEST_F(Cache, StaysWithinItsBound) {
  Compiler compiler({.cache_folder = folder_, .cache_bytes = 4000});
  for (int factor = 2; factor < 80; ++factor) EXPECT_EQ(Scaled(compiler, factor), 10 * factor);
  size_t bytes = 0;
  for (const fs::path& path : Objects()) bytes += fs::file_size(path);
  EXPECT_THAT(bytes, ::testing::AllOf(::testing::Gt(0), ::testing::Le(4000)));
}

TEST(Compiler, RefusesAGraphOverItsLimit) {
  const auto program = Compiler().Compile("", [](Graph& graph) {
    const Exprs x = graph.Variables(Graph::kMaxNodes);
    return ProgramSource{{}, {{{x, {Sin(x[0])}}}}};
  });
  EXPECT_TRUE(absl::IsInvalidArgument(program.status()));
  EXPECT_THAT(std::string(program.status().message()), ::testing::HasSubstr("3000000 operations"));
}

}  // namespace
}  // namespace understudy::symbolic

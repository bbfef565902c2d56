#include "symbolic/derivatives.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "symbolic/random_expression.h"
#include "symbolic/tape.h"

namespace understudy::symbolic {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;

void ExpectCentralDifferences(const Exprs& functions, const ExprMatrix& jacobian, const Exprs& x,
                              const std::vector<double>& point) {
  constexpr double kStep = 1e-6;
  const Tape values(x, functions);
  const std::vector<double> slopes = Tape(x, jacobian.entries())(point);
  for (size_t j = 0; j < x.size(); ++j) {
    std::vector<double> above = point;
    std::vector<double> below = point;
    above[j] += kStep;
    below[j] -= kStep;
    for (size_t i = 0; i < functions.size(); ++i) {
      const double expected = (values(above)[i] - values(below)[i]) / (2 * kStep);
      EXPECT_NEAR(slopes[(i * x.size()) + j], expected, 1e-6 * (1 + std::abs(expected)));
    }
  }
}

TEST(Derivatives, MatchCentralDifferencesOnRandomGraphs) {
  for (int seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Graph graph;
    const Exprs x = graph.Variables(1 + (seed % 5));
    const Exprs functions = testing::RandomExpressions(x, 1 + (seed % 4), random);
    const std::vector<double> point = testing::RandomPoint(x.size(), random);
    ExpectCentralDifferences(functions, Jacobian(functions, x), x, point);
    ExpectCentralDifferences(Gradient(functions[0], x), Hessian(functions[0], x), x, point);
  }
}

TEST(Derivatives, ConvexHessianIsNeverIndefinite) {
  for (int seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    Graph graph;
    const Exprs x = graph.Variables(2);
    const Exprs terms = testing::RandomExpressions(x, 3, random);
    const Expr cost = terms[0] * terms[0] - terms[1] * terms[1] + terms[2];
    const std::vector<double> h = Tape(x, ConvexHessian(cost, x).Lower())(testing::RandomPoint(2, random));
    EXPECT_GE(h[0], 0) << seed;
    EXPECT_GE(h[2], 0) << seed;
    EXPECT_GE(h[0] * h[2] * (1 + 1e-9), h[1] * h[1]) << seed;
  }
}

TEST(Derivatives, ConvexHessianIsGaussNewtonForASquareHoweverItIsWritten) {
  Graph graph;
  const Exprs x = graph.Variables(2);
  const Expr r = x[0] * x[1] - 1;
  for (const Expr& cost : {3 * Pow(r, 2), 3 * r * r, (r * 6) * (r / 2)}) {
    // 6 grad(r) grad(r)', with grad(r) = (5, 2).
    EXPECT_THAT(Tape(x, ConvexHessian(cost, x).Lower())(std::array{2.0, 5.0}),
                Pointwise(DoubleNear(1e-12), {150.0, 60.0, 24.0}));
  }
}

TEST(Derivatives, QuadraticDragHasZeroSlopeAtRest) {
  Graph graph;
  const Exprs v = graph.Variables(2);
  const Expr drag = v[0] * Sqrt(v[0] * v[0] + v[1] * v[1]);
  EXPECT_THAT(Tape(v, Gradient(drag, v))(std::array{0.0, 0.0}), Pointwise(DoubleNear(0), {0.0, 0.0}));
}

}  // namespace
}  // namespace understudy::symbolic

#include "planning/box_qp.h"

#include <gtest/gtest.h>

#include <random>

#include "base/matrix.h"
#include "symbolic/tape.h"
#include "symbolic/traverse.h"

namespace understudy::planning {
namespace {

using symbolic::Join;
using symbolic::Tape;

// The Karush-Kuhn-Tucker conditions are sufficient for a convex problem. Many of these are almost singular.
TEST(BoxQp, SatisfiesTheOptimalityConditionsOnRandomProblems) {
  for (int m = 1; m <= 6; ++m) {
    symbolic::Graph graph;
    const BoxQp qp{graph.Variables(m), ExprMatrix(m, m, graph.Variables(static_cast<size_t>(m) * m)),
                   graph.Variables(m), graph.Variables(m), 1e-26};
    const WorkingSet set{graph.Variables(m), graph.Variables(m)};
    const FaceSolution face = SolveFace(qp, set);
    const Exprs problem = Join({qp.gradient, qp.hessian.entries(), qp.lower, qp.upper});
    // Each problem begins from the solution of the last, which is nothing like it.
    const BoxQp last{qp.gradient, qp.hessian, graph.Variables(m), graph.Variables(m)};
    const Tape first(Join({problem, set.Flat(), last.lower, last.upper}), FirstWorkingSet(qp, last, set).Flat());
    std::vector<double> left_behind(4L * m);
    const Tape round(Join({problem, set.Flat()}), Join({Move(qp, set, face).Flat(), face.point, Exprs{face.pending}}));

    for (int seed = 0; seed < 200; ++seed) {
      SCOPED_TRACE(fmt::format("size {}, seed {}", m, seed));
      std::mt19937 random(seed);
      const auto uniform = [&] { return std::uniform_real_distribution(-1.0, 1.0)(random); };
      const Matrix root = Matrix::NullaryExpr(1 + (seed % m), m, uniform);
      const Matrix hessian = root.transpose().lazyProduct(root) + 1e-7 * Matrix::Identity(m, m);
      const Vector gradient = Vector::NullaryExpr(m, uniform);
      const Vector lower = Vector::NullaryExpr(m, uniform).cwiseMin(0);
      const Vector upper = Vector::NullaryExpr(m, uniform).cwiseMax(0);
      std::vector<double> inputs(gradient.begin(), gradient.end());
      inputs.insert(inputs.end(), hessian.data(), hessian.data() + hessian.size());
      for (const Vector* limit : {&lower, &upper}) inputs.insert(inputs.end(), limit->begin(), limit->end());

      inputs.insert(inputs.end(), left_behind.begin(), left_behind.end());
      std::vector<double> state = first(inputs);
      int rounds = 0;
      do {
        inputs.resize(problem.size());
        inputs.insert(inputs.end(), state.begin(), state.begin() + (2L * m));
        state = round(inputs);
        ASSERT_LE(++rounds, MostRounds(m));
      } while (state.back() != 0);

      left_behind.assign(state.begin(), state.begin() + (2L * m));
      for (const Vector* limit : {&lower, &upper}) left_behind.insert(left_behind.end(), limit->begin(), limit->end());

      const Vector point = Vector::Map(&state[2L * m], m);
      const Vector slope = gradient + hessian.lazyProduct(point);
      const Vector projected = (point - slope).cwiseMax(lower).cwiseMin(upper);
      EXPECT_LT((projected - point).cwiseAbs().maxCoeff(), 1e-8);
    }
  }
}

}  // namespace
}  // namespace understudy::planning

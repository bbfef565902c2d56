#include "planning/step_derivatives.h"

#include <gtest/gtest.h>

#include <cmath>

#include "planning/rate_limits.h"
#include "support/tasks.h"
#include "symbolic/tape.h"
#include "symbolic/traverse.h"

namespace understudy::planning {
namespace {

// Every state pulls on every other, more strongly as time goes on, and the first control has a rate limit.
std::string Coupled(int size) {
  std::string states;
  std::string dynamics;
  for (int i = 0; i < size; ++i) {
    states += fmt::format("{{name: x{}}}, ", i);
    dynamics += fmt::format("x{}: u{}*cos(3*t)", i, i % 2);
    for (int j = 0; j < size; ++j) dynamics += fmt::format(" + ({}*t + 0.1)*sin(x{})", std::sin(i + (7.0 * j)), j);
    dynamics += ", ";
  }
  return fmt::format("{{name: a, states: [{}], controls: [{{name: u0, max_rate: 1}}, {{name: u1}}], dynamics: {{{}}}}}",
                     states, dynamics);
}

TEST(StepJacobian, OfALargePlantMatchesCentralDifferences) {
  const model::Task task = WithRatesAsControls(
      testing::TaskText("{duration: 1, steps: 10, costs: [{name: a, final: x0}], integrator: rk4}", Coupled(22)));
  symbolic::Graph graph;
  const Equations eq(task, graph);
  const Exprs inputs = symbolic::Join({eq.x, eq.u, {&eq.step, 1}, eq.parameters});
  const symbolic::Tape jacobian(inputs, StepJacobian(eq).entries());
  const symbolic::Tape next(inputs, eq.Next(eq.x, eq.u));
  ASSERT_FALSE(jacobian.loops().empty());

  std::vector<double> point(inputs.size());
  for (size_t i = 0; i < point.size(); ++i) point[i] = std::cos(static_cast<double>(i));
  point.back() = 0.1;  // The step's duration.
  const std::vector<double> slopes = jacobian(point);
  const size_t size = eq.x.size() + eq.u.size();
  for (size_t j = 0; j < size; ++j) {
    const auto moved = [&](double by) {
      std::vector<double> near = point;
      near[j] += by;
      return next(near);
    };
    const std::vector<double> above = moved(1e-6);
    const std::vector<double> below = moved(-1e-6);
    for (size_t i = 0; i < eq.x.size(); ++i) {
      EXPECT_NEAR(slopes[(i * size) + j], (above[i] - below[i]) / 2e-6, 1e-8) << i << " by " << j;
    }
  }
}

}  // namespace
}  // namespace understudy::planning

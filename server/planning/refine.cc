#include "planning/refine.h"

#include <array>
#include <cmath>
#include <limits>

#include "planning/equations.h"
#include "symbolic/matrix.h"
#include "symbolic/traverse.h"

namespace understudy::planning {
namespace {

using symbolic::Join;

// A state that covers less than this in a plan is standing still, and its error is not blown up by dividing.
constexpr double kLeastRange = 1e-6;

enum KernelIndex : uint8_t { kControl, kStage, kFinalCost };

// The classical Runge-Kutta method, one stage a row: its time, the next stage's time, its weight, and whether it is
// the last. One small kernel called for each stage compiles four times as fast as the whole step.
constexpr std::array<std::array<double, 4>, 4> kStages = {
    {{0, 0.5, 1.0 / 6, 0}, {0.5, 0.5, 1.0 / 3, 0}, {0.5, 1, 1.0 / 3, 0}, {1, 0, 1.0 / 6, 1}}};

// The integrator's buffer holds three copies of the state: where the next stage is evaluated, where the substep
// began, and the sum so far. The cost follows them.
symbolic::ProgramSource Trace(const model::Task& task, symbolic::Graph& graph) {
  const Equations eq(task, graph);
  const size_t n = eq.x.size();
  const Exprs reference = graph.Variables(n);
  const Exprs planned = graph.Variables(eq.u.size());
  const Exprs gains = graph.Variables(eq.u.size() * n);
  const Exprs stage = graph.Variables(kStages[0].size());
  const Exprs began = graph.Variables(n);
  const Exprs sum = graph.Variables(n);
  const Expr cost = graph.Variable();
  const Exprs integrator = Join({eq.x, began, sum, Exprs{cost}});

  const Expr substep = eq.dt / kRefinementSubsteps;
  const Expr time = eq.t + substep * stage[0];
  const Exprs rates = eq.Rates(eq.x, eq.u, time);
  const Exprs next_sum = AddScaled(sum, substep * stage[2], rates);
  Exprs next_probe = AddScaled(began, substep * stage[1], rates);
  Exprs next_began = began;
  for (size_t i = 0; i < n; ++i) {
    next_probe[i] = Select(stage[3], next_sum[i], next_probe[i]);
    next_began[i] = Select(stage[3], next_sum[i], began[i]);
  }
  const Expr next_cost = cost + substep * stage[2] * symbolic::Dot(eq.weights, eq.RunningTerms(eq.x, eq.u, time));
  const Expr total = symbolic::Dot(eq.weights, eq.FinalTerms(eq.x), cost);
  return {eq.parameters,
          {{{Join({reference, planned, gains})}, {eq.x}, {{}, eq.FeedbackLaw(planned, gains, reference, eq.x)}},
           {{{eq.step}}, {stage}, {eq.u}, {integrator, Join({next_probe, next_began, next_sum, Exprs{next_cost}})}},
           {{{eq.step}}, {integrator, Join({eq.x, began, sum, Exprs{total}})}}}};
}

Refinement Compare(const Plan& plan, const symbolic::LaneArray& integrator, int lane) {
  const int n = static_cast<int>(plan.states.cols());
  Refinement refinement{.final_error = Vector(n), .cost = integrator.at(size_t{3} * n, lane)};
  for (int i = 0; i < n; ++i) {
    const auto planned = plan.states.col(i);
    refinement.final_error[i] = integrator.at(i, lane) - planned[planned.size() - 1];
    double share = std::abs(refinement.final_error[i]) / std::max(planned.maxCoeff() - planned.minCoeff(), kLeastRange);
    if (std::isnan(share)) share = std::numeric_limits<double>::infinity();
    if (share > refinement.relative_error) {
      refinement.relative_error = share;
      refinement.worst_state = i;
    }
  }
  return refinement;
}

}  // namespace

absl::StatusOr<Refiner> Refiner::Create(const model::Task& task, symbolic::Compiler& compiler) {
  auto program = compiler.Compile("refine" + Equations::Identity(task),
                                  [&](symbolic::Graph& graph) { return Trace(task, graph); });
  if (!program.ok()) return program.status();
  return Refiner(*std::move(program));
}

// Plan i has lane 2i for open loop, where the gains stay zero, and the next for closed loop.
void Refiner::Refine(std::span<const Problem> problems, std::span<Plan> plans) const {
  const int steps = static_cast<int>(plans[0].controls.rows());
  const size_t n = plans[0].states.cols();
  const size_t m = plans[0].controls.cols();
  const int lanes = 2 * static_cast<int>(plans.size());
  const symbolic::LaneArray constants = program_->ConstantsArray();
  const symbolic::LaneArray law = program_->ArrayFor(kControl, 0);
  const symbolic::LaneArray clock = program_->ArrayFor(kStage, 0);
  const symbolic::LaneArray stages = program_->ArrayFor(kStage, 1, kStages.size());
  const symbolic::LaneArray control = program_->ArrayFor(kStage, 2);
  const symbolic::LaneArray integrator = program_->ArrayFor(kStage, 3);
  for (int lane = 0; lane < lanes; ++lane) {
    constants.Set(0, 0, lane, program_->Constants(Equations::ParameterValues(problems[lane / 2], steps)));
    for (size_t row = 0; row < kStages.size(); ++row) stages.Set(row, 0, lane, kStages[row]);
    for (size_t copy = 0; copy < 3; ++copy) integrator.Set(0, copy * n, lane, RowOf(plans[lane / 2].states, 0));
  }
  for (int k = 0; k < steps; ++k) {
    for (int lane = 0; lane < lanes; ++lane) {
      const Plan& plan = plans[lane / 2];
      law.Set(0, 0, lane, RowOf(plan.states, k));
      law.Set(0, n, lane, RowOf(plan.controls, k));
      if (lane % 2 == 1) law.Set(0, n + m, lane, RowOf(plan.gains, k));
    }
    program_->kernel(kControl)(constants.row(), law.row(), integrator.row(), control.row());
    for (int substep = 0; substep < kRefinementSubsteps; ++substep) {
      clock.Broadcast(0, 0, k + (static_cast<double>(substep) / kRefinementSubsteps));
      for (size_t row = 0; row < kStages.size(); ++row) {
        program_->kernel(kStage)(constants.row(), clock.row(), stages.row(row), control.row(), integrator.row());
      }
    }
  }
  clock.Broadcast(0, 0, steps);
  program_->kernel(kFinalCost)(constants.row(), clock.row(), integrator.row());
  for (int i = 0; i < plans.size(); ++i) {
    plans[i].open_loop = Compare(plans[i], integrator, 2 * i);
    plans[i].closed_loop = Compare(plans[i], integrator, (2 * i) + 1);
  }
}

}  // namespace understudy::planning

#include "learning/adjoint.h"

#include <algorithm>

#include "planning/equations.h"
#include "symbolic/derivatives.h"
#include "symbolic/traverse.h"

namespace understudy::learning {
namespace {

using symbolic::Dot;
using symbolic::Expr;
using symbolic::Exprs;
using symbolic::Join;

constexpr double kTouch = 1e-5;

enum KernelIndex : uint8_t { kEnd, kStep };

// Buffers: the step's number with its state and control; the cost so far, the costate, the slope by each control, and
// whether a limit is touched.
symbolic::ProgramSource Trace(const model::Task& task, symbolic::Graph& graph) {
  const planning::Equations eq(task, graph);
  const Exprs node = Join({Exprs{eq.step}, eq.x, eq.u});
  const Expr sum = graph.Variable();
  const Exprs costate = graph.Variables(eq.x.size());
  const Expr final = Dot(eq.weights, eq.FinalTerms(eq.x));
  const Expr running = eq.dt * Dot(eq.weights, eq.RunningTerms(eq.x, eq.u, eq.t));
  const Exprs slopes = symbolic::Gradient(Dot(costate, eq.Next(eq.x, eq.u), running), Join({eq.x, eq.u}));
  Expr touched = 0;
  for (const planning::Constraint& constraint : eq.Constraints(eq.x, eq.u))
    touched = touched | (constraint.value < kTouch);
  return {eq.parameters,
          {{{node}, {{}, Join({Exprs{final}, symbolic::Gradient(final, eq.x)})}},
           {{node}, {Join({Exprs{sum}, costate}), Join({Exprs{sum + running}, slopes, Exprs{touched}})}}}};
}

}  // namespace

absl::StatusOr<Adjoint> Adjoint::Create(const model::Task& task, symbolic::Compiler& compiler) {
  auto program = compiler.Compile("adjoint" + planning::Equations::Identity(task),
                                  [&](symbolic::Graph& graph) { return Trace(task, graph); });
  if (!program.ok()) return program.status();
  return Adjoint(*std::move(program), task);
}

TermSlopes Adjoint::Run(const Demonstration& demonstration) const {
  const int steps = demonstration.steps();
  const int terms = static_cast<int>(task_->costs.size());
  const Eigen::Index n = demonstration.states.cols();
  const Eigen::Index m = demonstration.controls.cols();
  const symbolic::LaneArray constants = program_->ConstantsArray();
  const symbolic::LaneArray node = program_->ArrayFor(kStep, 0);
  const symbolic::LaneArray adjoint = program_->ArrayFor(kStep, 1);
  TermSlopes result{Vector(terms), Matrix(terms, steps * m)};
  planning::Problem problem = planning::ProblemFrom(*task_, demonstration.states.row(0));
  problem.duration = demonstration.duration;
  for (int first = 0; first < terms; first += program_->lanes()) {
    const int count = std::min(program_->lanes(), terms - first);
    for (int lane = 0; lane < count; ++lane) {
      problem.weights = Vector::Unit(terms, first + lane);
      constants.Set(0, 0, lane, program_->Constants(planning::Equations::ParameterValues(problem, steps)));
    }
    for (int k = steps; k >= 0; --k) {
      node.Broadcast(0, 0, k);
      for (int i = 0; i < n; ++i) node.Broadcast(0, 1 + i, demonstration.states(k, i));
      for (int i = 0; i < m && k < steps; ++i) node.Broadcast(0, 1 + n + i, demonstration.controls(k, i));
      program_->kernel(k == steps ? kEnd : kStep)(constants.row(), node.row(), adjoint.row());
      if (k > 0 && k < steps && adjoint.at(1 + n + m, 0) != 0) result.free_from = std::max(result.free_from, k + 1);
      for (int lane = 0; lane < count && k < steps; ++lane) {
        adjoint.Get(0, 1 + n, lane, RowOf(result.slopes, first + lane).subspan(k * m, m));
      }
    }
    for (int lane = 0; lane < count; ++lane) result.terms[first + lane] = adjoint.at(0, lane);
  }
  return result;
}

}  // namespace understudy::learning

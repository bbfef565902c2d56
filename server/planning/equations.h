// A task's equations in discrete time, traced into a graph from which kernels can be made.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/task.h"
#include "planning/problem.h"
#include "symbolic/expr.h"

namespace understudy::planning {

using symbolic::Expr;
using symbolic::Exprs;

// A limit of a state, or one of the task's constraints.
struct Constraint {
  std::string name;
  Expr value;     // Must stay at or above zero.
  bool at_end{};  // Whether it uses no control, and so holds for the last state too.
};

class Equations {
 public:
  Equations(const model::Task& task, symbolic::Graph& graph);

  // Equal for tasks that differ only in their names, their number of steps, and what a Problem holds.
  static std::string Identity(const model::Task& task);
  // What `parameters` are for one problem.
  static std::vector<double> ParameterValues(const Problem& problem, int steps);

  // Expressions of the task's own graph, at the given state, control and time.
  // `unknowns` are only for the plant's inverse dynamics.
  Exprs At(std::span<const Expr> expressions, const Exprs& state, const Exprs& control, Expr time,
           const Exprs& unknowns = {}) const;
  Exprs At(std::span<const model::Formula> formulas, const Exprs& state, const Exprs& control, Expr time) const;
  Exprs Rates(const Exprs& state, const Exprs& control, Expr time) const;

  // One step of the task's integrator, without noise.
  Exprs Next(const Exprs& state, const Exprs& control) const;
  // For each Wiener process, what one standard deviation of it adds to the state over a step.
  std::vector<Exprs> Noise(const Exprs& state, const Exprs& control) const;
  // Each cost term before weighting. The running ones are rates, not yet multiplied by dt.
  Exprs RunningTerms(const Exprs& state, const Exprs& control, Expr time) const;
  Exprs FinalTerms(const Exprs& state) const;
  std::vector<Constraint> Constraints(const Exprs& state, const Exprs& control) const;
  // clip(feedforward + gains (state - reference)), the gains row by row.
  Exprs FeedbackLaw(const Exprs& feedforward, const Exprs& gains, const Exprs& reference, const Exprs& state) const;
  Exprs Clip(Exprs control) const;

  const model::Task& task;
  Exprs plant_parameters;
  Exprs weights;
  Expr dt;
  Exprs parameters;  // All of the above.
  Expr step;         // The number of the step, from 0.
  Expr t;
  Exprs x;
  Exprs u;
};

// The distance between the limits, or 1 where that gives no scale.
double Range(const model::Signal& signal);

// a + factor * b
Exprs AddScaled(Exprs a, Expr factor, std::span<const Expr> b);

}  // namespace understudy::planning

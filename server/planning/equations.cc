#include "planning/equations.h"

#include <algorithm>
#include <cmath>

#include "symbolic/matrix.h"
#include "symbolic/tape.h"
#include "symbolic/traverse.h"

namespace understudy::planning {
namespace {

using symbolic::Join;

template <class Range, class Member>
Exprs Each(const Range& items, Member member) {
  Exprs values;
  for (const auto& item : items) values.push_back(std::invoke(member, item));
  return values;
}

Exprs Values(std::span<const model::Formula> formulas) { return Each(formulas, &model::Formula::value); }
Exprs Running(const model::Task& task) {
  return Each(task.costs, [](const model::CostTerm& term) { return term.running.value; });
}
Exprs Final(const model::Task& task) {
  return Each(task.costs, [](const model::CostTerm& term) { return term.final.value; });
}

Exprs Symbols(const model::Plant& plant) {
  return Join({Each(plant.states, &model::Signal::symbol), Each(plant.controls, &model::Signal::symbol),
               Exprs{plant.time}, Each(plant.parameters, &model::Parameter::symbol)});
}

}  // namespace

Equations::Equations(const model::Task& task, symbolic::Graph& graph)
    : task(task),
      plant_parameters(graph.Parameters(task.plant.parameters.size())),
      weights(graph.Parameters(task.costs.size())),
      dt(graph.Parameter()),
      parameters(Join({plant_parameters, weights, Exprs{dt}})),
      step(graph.Variable()),
      t(dt * step),
      x(graph.Variables(task.plant.states.size())),
      u(graph.Variables(task.plant.controls.size())) {}

std::string Equations::Identity(const model::Task& task) {
  const model::Plant& plant = task.plant;
  Exprs all = {static_cast<double>(task.integrator), static_cast<double>(plant.parameters.size()),
               1.0 * task.held_states};
  const auto add = [&](const Exprs& group) {
    all.emplace_back(static_cast<double>(group.size()));
    all.insert(all.end(), group.begin(), group.end());
  };
  for (const auto* signals : {&plant.states, &plant.controls}) {
    add(Each(*signals, &model::Signal::min));
    add(Each(*signals, &model::Signal::max));
    add(Each(*signals, &model::Signal::max_rate));
  }
  for (const Exprs& group :
       {Values(plant.dynamics), Values(plant.outputs), Running(task), Final(task), Values(task.constraints)}) {
    add(group);
  }
  for (const auto& process : plant.noise) add(Values(process));
  return symbolic::Tape(Symbols(plant), all).Bytes();
}

std::vector<double> Equations::ParameterValues(const Problem& problem, int steps) {
  std::vector<double> values(problem.parameters.size() + problem.weights.size() + 1);
  Vector::Map(values.data(), std::ssize(values)) << problem.parameters, problem.weights, problem.duration / steps;
  return values;
}

Exprs Equations::At(std::span<const Expr> expressions, const Exprs& state, const Exprs& control, Expr time,
                    const Exprs& unknowns) const {
  const std::span<const Expr> symbols = task.plant.inverse_dynamics.unknowns;
  return symbolic::Substitute(expressions, Join({Symbols(task.plant), symbols.first(unknowns.size())}),
                              Join({state, control, Exprs{time}, plant_parameters, unknowns}));
}

Exprs Equations::At(std::span<const model::Formula> formulas, const Exprs& state, const Exprs& control,
                    Expr time) const {
  return At(Values(formulas), state, control, time);
}

Exprs Equations::Rates(const Exprs& state, const Exprs& control, Expr time) const {
  return At(task.plant.dynamics, state, control, time);
}

Exprs Equations::Next(const Exprs& state, const Exprs& control) const {
  const Exprs k1 = Rates(state, control, t);
  if (task.integrator == model::Integrator::kEuler) return AddScaled(state, dt, k1);
  const auto stage = [&](Expr seconds, Exprs slopes) {
    std::ranges::fill(std::span(slopes).last(task.held_states), 0);
    return Rates(AddScaled(state, seconds, slopes), control, t + seconds);
  };
  const Exprs k2 = stage(dt / 2, k1);
  const Exprs k3 = stage(dt / 2, k2);
  const Exprs k4 = stage(dt, k3);
  return AddScaled(AddScaled(state, dt / 6, AddScaled(k1, 2, AddScaled(k2, 1, k3))), dt / 6, k4);
}

std::vector<Exprs> Equations::Noise(const Exprs& state, const Exprs& control) const {
  std::vector<Exprs> columns;
  for (const auto& process : task.plant.noise) {
    columns.push_back(AddScaled(Exprs(state.size()), Sqrt(dt), At(process, state, control, t)));
  }
  return columns;
}

Exprs Equations::RunningTerms(const Exprs& state, const Exprs& control, Expr time) const {
  return At(Running(task), state, control, time);
}

Exprs Equations::FinalTerms(const Exprs& state) const { return At(Final(task), state, u, t); }

std::vector<Constraint> Equations::Constraints(const Exprs& state, const Exprs& control) const {
  std::vector<Constraint> constraints;
  for (size_t i = 0; i < state.size(); ++i) {
    const model::Signal& signal = task.plant.states[i];
    if (std::isfinite(signal.min))
      constraints.push_back({"the minimum of " + signal.name, state[i] - signal.min, true});
    if (std::isfinite(signal.max))
      constraints.push_back({"the maximum of " + signal.name, signal.max - state[i], true});
  }
  const Exprs values = At(task.constraints, state, control, t);
  const std::vector<bool> uses_control =
      symbolic::DependsOn(Values(task.constraints), Each(task.plant.controls, &model::Signal::symbol));
  for (size_t i = 0; i < values.size(); ++i) {
    constraints.push_back({"the constraint " + task.constraints[i].name, values[i], !uses_control[i]});
  }
  return constraints;
}

Exprs Equations::FeedbackLaw(const Exprs& feedforward, const Exprs& gains, const Exprs& reference,
                             const Exprs& state) const {
  const Exprs error = AddScaled(state, -1, reference);
  Exprs control = feedforward;
  for (size_t i = 0; i < control.size(); ++i) {
    control[i] = symbolic::Dot(std::span(gains).subspan(i * error.size(), error.size()), error, control[i]);
  }
  return Clip(control);
}

Exprs Equations::Clip(Exprs control) const {
  for (size_t i = 0; i < control.size(); ++i) {
    const model::Signal& signal = task.plant.controls[i];
    if (std::isfinite(signal.min)) control[i] = Max(signal.min, control[i]);
    if (std::isfinite(signal.max)) control[i] = Min(signal.max, control[i]);
  }
  return control;
}

double Range(const model::Signal& signal) {
  const double range = signal.max - signal.min;
  return std::isfinite(range) && range > 0 ? range : 1;
}

Exprs AddScaled(Exprs a, Expr factor, std::span<const Expr> b) {
  for (size_t i = 0; i < a.size(); ++i) a[i] += factor * b[i];
  return a;
}

}  // namespace understudy::planning

#include "transfer/impedance.h"

#include <absl/strings/match.h>

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "base/least_squares.h"
#include "base/names.h"
#include "planning/equations.h"
#include "symbolic/derivatives.h"
#include "symbolic/traverse.h"

namespace understudy::transfer {
namespace {

using symbolic::Exprs;

// An error in equilibrium, as a share of the position's range, counts this many times one in stiffness.
constexpr double kEquilibriumFirst = 100;

// The state that is the rate of `state`, or -1.
int RateOf(const model::Plant& plant, int state) {
  for (int i = 0; i < plant.states.size(); ++i) {
    if (i != state && plant.dynamics[state].value.SameAs(plant.states[i].symbol)) return i;
  }
  return -1;
}

bool IsPosition(const model::Plant& plant, int state) {
  if (state < 0 || RateOf(plant, state) < 0) return false;
  for (int i = 0; i < plant.states.size(); ++i) {
    if (RateOf(plant, i) == state) return false;
  }
  return true;
}

bool NamesATorque(const std::string& name) {
  return absl::StartsWithIgnoreCase(name, "torque") || absl::EndsWithIgnoreCase(name, "torque") ||
         absl::StartsWithIgnoreCase(name, "tau") || absl::StartsWithIgnoreCase(name, "force");
}

}  // namespace

Joints SharedJoints(const model::Plant& a, const model::Plant& b) {
  Joints joints;
  for (int i = 0; i < a.states.size(); ++i) {
    const std::string& name = a.states[i].name;
    if (IsPosition(a, i) && IsPosition(b, IndexOf(b.states, name))) joints.positions.push_back(name);
  }
  for (const model::Formula& output : a.outputs) {
    if (NamesATorque(output.name) && IndexOf(b.outputs, output.name) >= 0) joints.torques.push_back(output.name);
  }
  if (joints.torques.size() != joints.positions.size()) joints.torques.clear();
  return joints;
}

Impedance::Impedance(const model::Task& task, const Joints& joints)
    : lower_(task.plant.controls.size()), upper_(lower_.size()), ranges_(lower_.size()) {
  const model::Plant& plant = task.plant;
  for (const model::Parameter& parameter : plant.parameters) parameters_.push_back(parameter.value);
  for (const model::Signal& state : plant.states) initial_.push_back(state.initial.value());
  for (int i = 0; i < lower_.size(); ++i) {
    lower_[i] = plant.controls[i].min;
    upper_[i] = plant.controls[i].max;
    ranges_[i] = planning::Range(plant.controls[i]);
  }

  symbolic::Graph graph;
  const planning::Equations eq(task, graph);
  const symbolic::Expr time = graph.Variable();
  Exprs at_rest = eq.x;
  for (const std::string& name : joints.positions) {
    positions_.push_back(IndexOf(plant.states, name));
    at_rest[RateOf(plant, positions_.back())] = 0;
  }
  const Exprs rates = eq.Rates(at_rest, eq.u, time);
  const Exprs outputs = eq.At(plant.outputs, at_rest, eq.u, time);
  Exprs forces;
  for (size_t i = 0; i < positions_.size(); ++i) {
    forces.push_back(joints.torques.empty() ? rates[RateOf(plant, positions_[i])]
                                            : outputs[IndexOf(plant.outputs, joints.torques[i])]);
  }

  // Only the other states that act on the joints, directly or through each other, need to settle.
  std::vector<int> others;
  Exprs other_rates;
  for (int i = 0; i < eq.x.size(); ++i) {
    if (std::ranges::count(positions_, i) + std::ranges::count(others, i) > 0) continue;
    if (std::ranges::count(symbolic::DependsOn(symbolic::Join({forces, other_rates}), {&eq.x[i], 1}), true) == 0)
      continue;
    others.push_back(i);
    other_rates.push_back(rates[i]);
    i = -1;
  }

  const auto balance = [&](Exprs functions, const std::vector<int>& unknowns) {
    Exprs variables;
    Vector scales(unknowns.size());
    for (const int unknown : unknowns) {
      scales[std::ssize(variables)] = planning::Range(plant.states[unknown]);
      variables.push_back(eq.x[unknown]);
    }
    const symbolic::ExprMatrix slopes = symbolic::Jacobian(functions, variables);
    for (const symbolic::Expr slope : slopes.entries()) functions.push_back(-slope);
    return Balance{{symbolic::Join({eq.x, eq.u, Exprs{time}, eq.plant_parameters}), functions}, unknowns, scales};
  };
  joints_ = balance(forces, positions_);
  if (!others.empty()) others_ = balance(other_rates, others);
}

// Branin's method: Newton's step, reversed where the determinant shows that it leads to an unstable root.
bool Impedance::Balance::Settle(std::vector<double>& inputs) const {
  constexpr int kMostSteps = 60;
  constexpr double kSmallStep = 1e-6;  // Taking it leaves an error of about its square.
  const Eigen::Index size = scales.size();
  Eigen::PartialPivLU<Matrix> factor(size);
  Vector step;
  Vector previous;
  double longest = 0.25;
  for (int count = 0; count < kMostSteps; ++count) {
    const std::vector<double> values = tape(inputs);
    factor.compute(Eigen::Map<const Matrix>(values.data() + size, size, size));
    if (factor.determinant() == 0) return false;
    step = factor.solve(Eigen::Map<const Vector>(values.data(), size));
    if (!step.allFinite()) return false;
    const double length = step.cwiseQuotient(scales).cwiseAbs().maxCoeff();
    if (length >= kSmallStep) {
      if (factor.determinant() < 0) step = -step;
      if (count > 0) longest *= step.dot(previous) < 0 ? 0.5 : 1.5;
      step *= std::min(1.0, longest / length);
    }
    for (int i = 0; i < size; ++i) inputs[unknowns[i]] += step[i];
    if (length < kSmallStep) return true;
    previous.swap(step);
  }
  return false;
}

std::vector<double> Impedance::Inputs(std::span<const double> state, std::span<const double> control,
                                      double time) const {
  std::vector<double> inputs;
  inputs.reserve(state.size() + control.size() + 1 + parameters_.size());
  for (const auto part : {state, control, std::span<const double>(&time, 1), std::span(parameters_)}) {
    inputs.insert(inputs.end(), part.begin(), part.end());
  }
  return inputs;
}

Features Impedance::FeaturesOf(std::vector<double> inputs, const Vector& first_guess) const {
  const Eigen::Index size = first_guess.size();
  Features features{first_guess, Eigen::Map<const Matrix>(joints_->tape(inputs).data() + size, size, size)};
  for (int i = 0; i < size; ++i) inputs[positions_[i]] = first_guess[i];
  const bool found = joints_->Settle(inputs);
  for (int i = 0; i < size; ++i) features.equilibrium[i] = found ? inputs[positions_[i]] : NAN;
  return features;
}

Features Impedance::At(std::span<const double> state, std::span<const double> control, double time) const {
  Vector here(positions_.size());
  for (int i = 0; i < here.size(); ++i) here[i] = state[positions_[i]];
  return FeaturesOf(Inputs(state, control, time), here);
}

std::optional<Vector> Impedance::Match(const Features& wanted, const Vector& positions, double time,
                                       double stiffness_scale, const Vector& guess) const {
  const Eigen::Index size = positions.size();
  std::vector<double> state = initial_;
  for (int i = 0; i < size; ++i) state[positions_[i]] = positions[i];
  const auto errors = [&](const Vector& control) -> Vector {
    std::vector<double> inputs = Inputs(state, SpanOf(control), time);
    if (others_ && !others_->Settle(inputs)) return Vector::Constant(size + (size * size), NAN);
    const Features features = FeaturesOf(std::move(inputs), wanted.equilibrium);
    Vector result(size + (size * size));
    result.head(size) = kEquilibriumFirst * (features.equilibrium - wanted.equilibrium).cwiseQuotient(joints_->scales);
    result.tail(size * size) = (features.stiffness - wanted.stiffness).reshaped() / stiffness_scale;
    return result;
  };
  Vector control = MinimiseResiduals(errors, guess, lower_, upper_, ranges_);
  if (!errors(control).allFinite()) return std::nullopt;
  return control;
}

}  // namespace understudy::transfer

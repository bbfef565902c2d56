#include "planning/rate_limits.h"

#include <algorithm>
#include <memory>

#include "model/signals.h"
#include "planning/equations.h"

namespace understudy::planning {

model::Task WithRatesAsControls(const model::Task& task) {
  if (!model::HasRateLimits(task.plant)) return task;
  model::Task lifted = task;
  model::Plant& plant = lifted.plant;
  plant.graph = std::make_shared<symbolic::Graph>();
  const Equations eq(task, *plant.graph);
  plant.time = plant.graph->Variable();
  plant.outputs.clear();
  plant.measurements.clear();
  plant.inverse_dynamics = {};
  for (size_t i = 0; i < eq.x.size(); ++i) plant.states[i].symbol = eq.x[i];
  for (size_t i = 0; i < plant.parameters.size(); ++i) plant.parameters[i].symbol = eq.plant_parameters[i];
  plant.parameters.push_back({.symbol = eq.dt});

  Exprs felt = eq.u;
  for (size_t i = 0; i < felt.size(); ++i) {
    model::Signal& control = plant.controls[i];
    control.symbol = eq.u[i];
    control.initial = 0;
    if (control.max_rate == model::kUnlimited) continue;
    const Expr last = plant.graph->Variable();
    felt[i] = last + eq.dt * eq.u[i];
    plant.states.push_back({.name = control.name, .min = control.min, .max = control.max, .symbol = last});
    plant.dynamics.push_back({.name = control.name, .value = eq.u[i]});
    control = {.name = control.name, .min = -control.max_rate, .max = control.max_rate, .symbol = eq.u[i]};
    ++lifted.held_states;
  }

  const auto carry = [&](model::Formula& formula) { formula.value = eq.At({&formula, 1}, eq.x, felt, plant.time)[0]; };
  std::ranges::for_each(std::span(plant.dynamics).first(eq.x.size()), carry);
  std::ranges::for_each(lifted.constraints, carry);
  for (auto& process : plant.noise) {
    std::ranges::for_each(process, carry);
    process.resize(plant.states.size());
  }
  for (model::CostTerm& term : lifted.costs) {
    carry(term.running);
    carry(term.final);
  }
  return lifted;
}

RateLimits::RateLimits(const model::Task& task) : controls_(task.plant.controls), guesser_(task) {
  for (int i = 0; i < controls_.size(); ++i) {
    if (controls_[i].max_rate != model::kUnlimited) limited_.push_back(i);
  }
}

Problem RateLimits::Lift(const Problem& problem) {
  const Vector before = guesser_.ControlBefore(problem);
  Problem lifted = problem;
  lifted.guess = guesser_.Controls(problem, Attempt::kAsGiven);
  const Eigen::Index steps = lifted.guess.rows();
  const double dt = problem.duration / static_cast<double>(steps);
  lifted.parameters = (Vector(problem.parameters.size() + 1) << problem.parameters, dt).finished();

  Matrix last(steps + 1, limited_.size());
  for (int j = 0; j < last.cols(); ++j) {
    const int i = limited_[j];
    last(0, j) = before[i];
    for (int k = 0; k < steps; ++k) {
      last(k + 1, j) = model::Slew(controls_[i], lifted.guess(k, i), last(k, j), dt);
      lifted.guess(k, i) = (last(k + 1, j) - last(k, j)) / dt;
    }
  }
  const Eigen::Index width = problem.start.size() + last.cols();
  lifted.start = (Vector(width) << problem.start, last.row(0).transpose()).finished();
  if (problem.guide.size() > 0) lifted.guide = (Matrix(steps + 1, width) << problem.guide, last).finished();
  return lifted;
}

void RateLimits::Lower(const Problem& lifted, Plan& plan) const {
  const Eigen::Index steps = plan.controls.rows();
  const Eigen::Index width = plan.states.cols();
  const Eigen::Index n = width - std::ssize(limited_);
  const Eigen::Index m = plan.controls.cols();
  Matrix gains(steps, m * n);
  Matrix of_last = Matrix::Zero(width - n, n);  // How p depends on x.
  for (int k = 0; k < steps; ++k) {
    const auto whole = Matrix::Map(RowOf(plan.gains, k).data(), m, width);
    auto gain = Matrix::Map(RowOf(gains, k).data(), m, n);
    gain = whole.leftCols(n) + whole.rightCols(width - n).lazyProduct(of_last);
    for (int j = 0; j < limited_.size(); ++j) {
      const int i = limited_[j];
      of_last.row(j) += lifted.duration / static_cast<double>(steps) * gain.row(i);
      gain.row(i) = of_last.row(j);
      plan.controls(k, i) = std::clamp(plan.states(k + 1, n + j), controls_[i].min, controls_[i].max);
    }
  }
  plan.gains = std::move(gains);
  plan.states = Matrix(plan.states.leftCols(n));
}

}  // namespace understudy::planning

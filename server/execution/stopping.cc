#include "execution/stopping.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "planning/equations.h"
#include "planning/guess.h"

namespace understudy::execution {
namespace {

using symbolic::Expr;
using symbolic::Exprs;

// As shares of the plain plan's cost, for errors of a whole scale.
constexpr double kDrawWeight = 0.01;
constexpr double kDrawControlWeight = 0.1;  // Of that.
constexpr double kSettleWeight = 100;
constexpr double kSettledShare = 0.2;  // Of the follow-through.
constexpr double kRateReserve = 0.1;   // The least share of a max_rate that is left to feedback.

// The parameters are these, then three for each state, two for each control and two for each limit.
enum Slot : uint8_t { kReserve, kSteps, kImpactStep, kSettleStep, kCostRate, kFirstSignal };

size_t CountFor(const FineModel& model) {
  return kFirstSignal + (size_t{3} * model.n()) + (size_t{2} * model.m()) + (2 * model.limits().size());
}

// The task's plant, with its expressions in the graph of `eq`, without outputs and state limits.
model::Plant Carry(const planning::Equations& eq, Expr symbol, Expr time) {
  model::Plant plant = eq.task.plant;
  const auto carry = [&](Expr& value) { value = eq.At({&value, 1}, eq.x, eq.u, time)[0]; };
  plant.time = symbol;
  plant.outputs.clear();
  for (size_t i = 0; i < plant.parameters.size(); ++i) plant.parameters[i].symbol = eq.plant_parameters[i];
  for (size_t i = 0; i < plant.states.size(); ++i) {
    plant.states[i] = {.name = plant.states[i].name, .symbol = eq.x[i]};
    carry(plant.dynamics[i].value);
    for (auto& process : plant.noise) carry(process[i].value);
  }
  for (size_t i = 0; i < plant.controls.size(); ++i) {
    plant.controls[i].symbol = eq.u[i];
    plant.controls[i].initial = 0;
  }
  return plant;
}

}  // namespace

std::vector<double> StopParameters(FineModel& model, const Scales& scales, const planning::Plan& plain,
                                   const RestPoint& rest, const Caution& caution, int follow_steps) {
  const int steps = model.task().steps;
  const double cost = model.problem().weights.cwiseAbs().dot(plain.terms.cwiseAbs());
  std::vector<double> values = {caution.reserve, 1.0 * (steps + follow_steps), 1.0 * steps,
                                steps + std::floor((1 - kSettledShare) * follow_steps),
                                (cost > 1e-12 ? cost : 1) / model.problem().duration};
  for (int i = 0; i < model.n(); ++i) values.insert(values.end(), {rest.state[i], scales.states[i], scales.rates[i]});
  for (int i = 0; i < model.m(); ++i) values.insert(values.end(), {rest.control[i], scales.controls[i]});
  model.LookAt(0, plain.states.row(0), plain.controls.row(0));
  for (int i = 0; i < scales.limits.size(); ++i) {
    const double room = caution.room * scales.limits[i];
    values.insert(values.end(), {room, model.limits()[i].uses_control ? room : model.limit(i, 0) / 2});
  }
  return values;
}

absl::StatusOr<Stopping> Stopping::Create(const FineModel& model, std::span<const double> parameters) {
  const model::Task& original = model.task();
  if (parameters.size() != CountFor(model) || parameters[kImpactStep] != original.steps) {
    return absl::FailedPreconditionError("the executable plan was not made for this task");
  }
  const auto graph = std::make_shared<symbolic::Graph>();
  const planning::Equations eq(original, *graph);
  Stopping stopping{.task = original};
  model::Task& task = stopping.task;
  std::vector<model::Parameter> added;
  const auto add = [&](double value) { return added.emplace_back("", value, graph->Parameter()).symbol; };
  const Expr dt = add(model.dt());
  Exprs p;
  for (const double value : parameters) p.push_back(add(value));
  const Expr clock = graph->Variable();
  const Expr step = clock / dt + add(0);
  const Expr time = step * dt;

  task.plant = Carry(eq, clock, time);
  task.plant.graph = graph;
  for (int i = 0; i < model.problem().parameters.size(); ++i)
    task.plant.parameters[i].value = model.problem().parameters[i];
  task.plant.parameters.insert(task.plant.parameters.end(), added.begin(), added.end());
  task.steps = static_cast<int>(parameters[kSteps]);
  task.duration = task.steps * model.dt();

  const Expr impact_time = p[kImpactStep] * dt;
  const Expr before = step < p[kImpactStep] - 0.5;
  const Expr at_impact = Abs(step - p[kImpactStep]) < 0.5;
  for (int i = 0; i < task.costs.size(); ++i) {
    model::CostTerm& term = task.costs[i];
    term.weight = model.problem().weights[i];
    term.running.value = before * eq.At({&term.running, 1}, eq.x, eq.u, Min(time, impact_time - dt))[0] +
                         at_impact / dt * eq.At({&term.final, 1}, eq.x, eq.u, impact_time)[0];
    term.final.value = 0;
  }

  auto next = p.begin() + kFirstSignal;
  const auto square = [](Expr value) { return value * value; };
  Expr distance;
  Expr movement;
  for (size_t i = 0; i < eq.x.size(); ++i, next += 3) {
    distance += square((eq.x[i] - next[0]) / next[1]);
    movement += square(task.plant.dynamics[i].value / next[2]);
  }
  for (size_t i = 0; i < eq.u.size(); ++i, next += 2) {
    distance += kDrawControlWeight * square((eq.u[i] - next[0]) / next[1]);
    model::Signal& control = task.plant.controls[i];
    // A control with a max_rate may begin at a limit, and could not leave it at once.
    if (control.max_rate != model::kUnlimited) {
      control.max_rate *= 1 - kRateReserve - parameters[kReserve];
    } else if (const double range = control.max - control.min; std::isfinite(range)) {
      control.min += parameters[kReserve] * range;
      control.max -= parameters[kReserve] * range;
    }
  }
  const Expr settled = step > p[kSettleStep] - 0.5;
  task.costs.push_back(
      {.name = "stopping",
       .running = {.value = p[kCostRate] * (kDrawWeight * !before * distance + kSettleWeight * settled * movement)}});

  // A start may lie close to a limit, so the room grows from what the start has.
  task.constraints.clear();
  const Exprs formulas = eq.At(original.constraints, eq.x, eq.u, time);
  std::vector<planning::Constraint> limits = eq.Constraints(eq.x, eq.u);
  for (size_t i = 0; i < formulas.size(); ++i) limits[limits.size() - formulas.size() + i].value = formulas[i];
  for (const planning::Constraint& limit : limits) {
    const Expr room = Min(next[0], next[1] + next[0] * square(2 * time / impact_time));
    task.constraints.push_back({.name = limit.name, .value = limit.value - room});
    next += 2;
  }
  stopping.problem = planning::ProblemFrom(task, model.problem().start);
  stopping.problem.control_before = planning::Guesser(original).ControlBefore(model.problem());
  return stopping;
}

}  // namespace understudy::execution

#include "estimation/linearisation.h"

#include <cmath>
#include <utility>

#include "planning/equations.h"
#include "symbolic/derivatives.h"
#include "symbolic/traverse.h"

namespace understudy::estimation {
namespace {

using symbolic::Expr;
using symbolic::ExprMatrix;
using symbolic::Exprs;
using symbolic::Join;

// What stands for the noise of a plant that declares none.
constexpr double kParameterError = 0.03;
constexpr double kControlError = 0.005;  // Of its range.
constexpr double kErrorsLast = 0.02;     // Seconds.

constexpr double kRadiansInStep = 0.1;  // Of the quickest mode.

enum KernelIndex : uint8_t { kRates, kAll };

// The measurements are its constraints, so that its identity covers them.
model::Task TaskOf(const model::Plant& plant) {
  model::Task task{.plant = plant};
  for (const model::Measurement& measurement : plant.measurements) {
    task.constraints.push_back({.value = measurement.value});
  }
  return task;
}

// One row for each independent source of white noise.
ExprMatrix Disturbances(const planning::Equations& eq, const Exprs& rates, Expr time) {
  const model::Plant& plant = eq.task.plant;
  Exprs entries;
  for (const auto& process : plant.noise) entries = Join({entries, eq.At(process, eq.x, eq.u, time)});
  if (plant.noise.empty()) {
    Exprs sizes;
    for (const Expr& parameter : eq.plant_parameters) sizes.push_back(kParameterError * parameter);
    for (const model::Signal& control : plant.controls) sizes.emplace_back(kControlError * planning::Range(control));
    const ExprMatrix slopes = symbolic::Jacobian(rates, Join({eq.plant_parameters, eq.u}));
    for (size_t j = 0; j < sizes.size(); ++j) {
      for (const Expr& slope : slopes.Column(j)) entries.push_back(std::sqrt(kErrorsLast) * sizes[j] * slope);
    }
  }
  return {entries.size() / rates.size(), rates.size(), entries};
}

symbolic::ProgramSource TraceSlopes(const model::Task& task, symbolic::Graph& graph) {
  const planning::Equations eq(task, graph);
  const Expr time = graph.Variable();
  const Exprs input = Join({Exprs{time}, eq.x, eq.u});
  const Exprs rates = eq.Rates(eq.x, eq.u, time);
  const Exprs values = Join({rates, eq.At(task.constraints, eq.x, eq.u, time)});
  const ExprMatrix sources = Disturbances(eq, rates, time);
  ExprMatrix disturbance(rates.size(), rates.size());
  symbolic::AddOuterProducts(sources, Exprs(sources.rows(), 1), disturbance);
  const Exprs all = Join({values, symbolic::Jacobian(values, Join({eq.x, eq.u})).entries(), disturbance.entries()});
  return {eq.parameters, {{{input}, {{}, rates}}, {{input}, {{}, all}}}};
}

}  // namespace

std::vector<double> ParameterValuesOf(const model::Plant& plant) {
  return planning::Equations::ParameterValues(planning::ProblemFrom({.plant = plant, .duration = 1}, {}), 1);
}

absl::StatusOr<Linearisation> Linearisation::Create(const model::Plant& plant, symbolic::Compiler& compiler) {
  const model::Task task = TaskOf(plant);
  auto program = compiler.Compile("linearisation" + planning::Equations::Identity(task),
                                  [&](symbolic::Graph& graph) { return TraceSlopes(task, graph); });
  if (!program.ok()) return program.status();
  return Linearisation(*std::move(program), plant);
}

Linearisation::Linearisation(std::shared_ptr<const symbolic::Program> program, const model::Plant& plant)
    : rates(plant.states.size()),
      readings(plant.measurements.size()),
      slopes(rates.size() + readings.size(), rates.size() + std::ssize(plant.controls)),
      disturbance(rates.size(), rates.size()),
      program_(std::move(program)),
      plant_(plant),
      constants_(program_->ConstantsInEveryLane(ParameterValuesOf(plant))),
      input_(program_->ArrayFor(kAll, 0)),
      output_(program_->ArrayFor(kAll, 1)),
      square_(rates.size(), rates.size()),
      fourth_(rates.size(), rates.size()) {}

void Linearisation::Load(double time, std::span<const double> state, std::span<const double> control) {
  size_t slot = 0;
  input_.Broadcast(0, slot++, time);
  for (const double value : state) input_.Broadcast(0, slot++, value);
  for (const double value : control) input_.Broadcast(0, slot++, value);
}

void Linearisation::RatesAt(double time, std::span<const double> state, std::span<const double> control) {
  Load(time, state, control);
  program_->kernel(kRates)(constants_.row(), input_.row(), output_.row());
  output_.Get(0, 0, 0, {rates.data(), state.size()});
}

void Linearisation::At(double time, std::span<const double> state, std::span<const double> control) {
  Load(time, state, control);
  program_->kernel(kAll)(constants_.row(), input_.row(), output_.row());
  size_t slot = 0;
  const auto take = [&](auto& values) {
    output_.Get(0, std::exchange(slot, slot + values.size()), 0, {values.data(), static_cast<size_t>(values.size())});
  };
  take(rates);
  take(readings);
  take(slopes);
  take(disturbance);
}

// The norm of a power bounds the eigenvalues, and the fourth's depends little on the states' units.
double Linearisation::AccurateStep() {
  const auto a = slopes.topLeftCorner(rates.size(), rates.size());
  square_.noalias() = a.lazyProduct(a);
  // Stored first, since Eigen's reductions read past the end of a lazy product of row-major matrices.
  fourth_.noalias() = square_.lazyProduct(square_);
  return kRadiansInStep / std::sqrt(std::sqrt(fourth_.norm()));
}

}  // namespace understudy::estimation

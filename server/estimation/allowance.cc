#include "estimation/allowance.h"

#include <utility>

#include "estimation/linearisation.h"
#include "simulation/geometry.h"
#include "symbolic/derivatives.h"
#include "symbolic/traverse.h"

namespace understudy::estimation {
namespace {

using symbolic::Expr;
using symbolic::ExprMatrix;
using symbolic::Exprs;
using symbolic::Join;

constexpr double kDeviations = 3;

// The summed variances of functions of the state.
Expr Variance(std::span<const Expr> functions, const Exprs& state, const ExprMatrix& covariance) {
  const ExprMatrix slopes = symbolic::Jacobian(functions, state);
  Expr sum;
  for (int row = 0; row < slopes.rows(); ++row) {
    for (int i = 0; i < slopes.cols(); ++i) sum += slopes(row, i) * symbolic::Dot(covariance.Row(i), slopes.Row(row));
  }
  return sum;
}

symbolic::ProgramSource TraceAllowance(const model::Scene& scene, const model::Task& task, symbolic::Graph& graph) {
  const planning::Equations eq(task, graph);
  const Expr time = graph.Variable();
  const Expr ahead = graph.Variable();
  const ExprMatrix covariance(eq.x.size(), eq.x.size(), graph.Variables(eq.x.size() * eq.x.size()));
  Expr worst;
  for (const Exprs& state : {eq.x, planning::AddScaled(eq.x, ahead, eq.Rates(eq.x, eq.u, time))}) {
    const simulation::Geometry geometry(scene, eq, state, time);
    for (const Expr& limit : geometry.limits) worst = Max(worst, Variance({&limit, 1}, eq.x, covariance));
    for (size_t first = 0; first < geometry.centres.size(); first += scene.dimensions) {
      worst = Max(worst, Variance(std::span(geometry.centres).subspan(first, scene.dimensions), eq.x, covariance));
    }
  }
  const Exprs input = Join({Exprs{time, ahead}, eq.x, eq.u, covariance.entries()});
  return {eq.parameters, {{{input}, {{}, {kDeviations * Sqrt(worst)}}}}};
}

}  // namespace

absl::StatusOr<Allowance> Allowance::Create(const model::Scene& scene, symbolic::Compiler& compiler) {
  const model::Task task = simulation::AsTask(scene);
  auto program = compiler.Compile("allowance" + planning::Equations::Identity(task),
                                  [&](symbolic::Graph& graph) { return TraceAllowance(scene, task, graph); });
  if (!program.ok()) return program.status();
  return Allowance(*std::move(program), scene.plant);
}

Allowance::Allowance(std::shared_ptr<const symbolic::Program> program, const model::Plant& plant)
    : program_(std::move(program)),
      constants_(program_->ConstantsInEveryLane(ParameterValuesOf(plant))),
      input_(program_->ArrayFor(0, 0)),
      output_(program_->ArrayFor(0, 1)) {}

double Allowance::Of(double time, const Vector& state, const Matrix& covariance, std::span<const double> control,
                     double ahead) {
  size_t slot = 0;
  for (const double value : {time, ahead}) input_.Broadcast(0, slot++, value);
  for (const double value : state) input_.Broadcast(0, slot++, value);
  for (const double value : control) input_.Broadcast(0, slot++, value);
  for (const double value : covariance.reshaped()) input_.Broadcast(0, slot++, value);
  program_->kernel(0)(constants_.row(), input_.row(), output_.row());
  return output_.at(0, 0);
}

}  // namespace understudy::estimation

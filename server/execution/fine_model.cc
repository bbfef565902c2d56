#include "execution/fine_model.h"

#include <utility>

#include "planning/equations.h"
#include "symbolic/matrix.h"

namespace understudy::execution {
namespace {

using planning::Equations;
using symbolic::Exprs;

enum KernelIndex : uint8_t { kAdvance, kLook };

// Its step is the substep.
symbolic::ProgramSource Trace(model::Task task, symbolic::Graph& graph) {
  task.integrator = model::Integrator::kRk4;
  const Equations eq(task, graph);
  const Exprs draws = graph.Variables(task.plant.noise.size());
  Exprs next = eq.Next(eq.x, eq.u);
  const std::vector<Exprs> noise = eq.Noise(eq.x, eq.u);
  for (size_t j = 0; j < draws.size(); ++j) next = planning::AddScaled(next, draws[j], noise[j]);
  Exprs seen = eq.Rates(eq.x, eq.u, eq.t);
  for (const planning::Constraint& limit : eq.Constraints(eq.x, eq.u)) seen.push_back(limit.value);
  seen.push_back(symbolic::Dot(eq.weights, eq.RunningTerms(eq.x, eq.u, eq.t)));
  seen.push_back(symbolic::Dot(eq.weights, eq.FinalTerms(eq.x)));
  return {eq.parameters, {{{{eq.step}}, {eq.u}, {draws}, {eq.x, next}}, {{{eq.step}}, {eq.u}, {eq.x}, {{}, seen}}}};
}

}  // namespace

absl::StatusOr<FineModel> FineModel::Create(const model::Task& task, const planning::Problem& problem,
                                            symbolic::Compiler& compiler) {
  auto program =
      compiler.Compile("fine" + Equations::Identity(task), [&](symbolic::Graph& graph) { return Trace(task, graph); });
  if (!program.ok()) return program.status();
  return FineModel(*std::move(program), task, problem);
}

FineModel::FineModel(std::shared_ptr<const symbolic::Program> program, model::Task task, planning::Problem problem)
    : state(program->ArrayFor(kAdvance, 3)),
      control(program->ArrayFor(kAdvance, 1)),
      noise(program->ArrayFor(kAdvance, 2)),
      program_(std::move(program)),
      task_(std::move(task)),
      problem_(std::move(problem)),
      constants_(program_->ConstantsInEveryLane(Equations::ParameterValues(problem_, task_.steps * kSubsteps))),
      clock_(program_->ArrayFor(kAdvance, 0)),
      seen_(program_->ArrayFor(kLook, 3)) {
  symbolic::Graph graph;
  const Equations eq(task_, graph);
  for (const planning::Constraint& limit : eq.Constraints(eq.x, eq.u)) limits_.push_back({limit.name, !limit.at_end});
}

void FineModel::SetParameters(int lane, const Vector& parameters) {
  const planning::Problem changed{.weights = problem_.weights, .parameters = parameters, .duration = problem_.duration};
  constants_.Set(0, 0, lane, program_->Constants(Equations::ParameterValues(changed, task_.steps * kSubsteps)));
  if (lane == 0) nominal_ = parameters == problem_.parameters;
}

void FineModel::Look(double time) {
  clock_.Broadcast(0, 0, time * kSubsteps / dt());
  program_->kernel(kLook)(constants_.row(), clock_.row(), control.row(), state.row(), seen_.row());
}

void FineModel::Advance(double time) {
  clock_.Broadcast(0, 0, time * kSubsteps / dt());
  program_->kernel(kAdvance)(constants_.row(), clock_.row(), control.row(), noise.row(), state.row());
}

void FineModel::Load(const Vector& x, const Vector& u) {
  if (!nominal_) SetParameters(0, problem_.parameters);
  noise.Clear();
  for (int i = 0; i < n(); ++i) state.Broadcast(0, i, x[i]);
  for (int i = 0; i < m(); ++i) control.Broadcast(0, i, u[i]);
}

void FineModel::LookAt(double time, const Vector& x, const Vector& u) {
  Load(x, u);
  Look(time);
}

Vector FineModel::Rates(const Vector& x, const Vector& u) {
  LookAt(0, x, u);
  return Vector::NullaryExpr(n(), [&](Eigen::Index i) { return seen_.at(i, 0); });
}

Vector FineModel::Next(const Vector& x, const Vector& u) {
  Load(x, u);
  for (int substep = 0; substep < kSubsteps; ++substep) Advance(0);
  return Vector::NullaryExpr(n(), [&](Eigen::Index i) { return state.at(i, 0); });
}

}  // namespace understudy::execution

#include "planning/measure.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "planning/equations.h"
#include "symbolic/traverse.h"

namespace understudy::planning {
namespace {

Exprs Measured(const Equations& eq) {
  Exprs values = eq.At(eq.task.plant.outputs, eq.x, eq.u, eq.t);
  for (const Constraint& constraint : eq.Constraints(eq.x, eq.u)) values.push_back(constraint.value);
  return values;
}

}  // namespace

absl::StatusOr<Measurer> Measurer::Create(const model::Task& task, symbolic::Compiler& compiler) {
  auto program = compiler.Compile("measure" + Equations::Identity(task), [&](symbolic::Graph& graph) {
    const Equations eq(task, graph);
    return symbolic::ProgramSource{eq.parameters,
                                   {{{symbolic::Join({Exprs{eq.step}, eq.x, eq.u})}, {{}, Measured(eq)}}}};
  });
  if (!program.ok()) return program.status();
  return Measurer(*std::move(program), task);
}

Measurer::Measurer(std::shared_ptr<const symbolic::Program> program, const model::Task& task)
    : program_(std::move(program)) {
  symbolic::Graph graph;
  const Equations eq(task, graph);
  needs_control_ = symbolic::DependsOn(Measured(eq), eq.u);
  for (const Constraint& constraint : eq.Constraints(eq.x, eq.u)) constraint_names_.push_back(constraint.name);
}

// Each lane takes one node.
Measurements Measurer::Measure(const Problem& problem, const Matrix& states, const Matrix& controls) const {
  const int steps = static_cast<int>(controls.rows());
  const int outputs = static_cast<int>(needs_control_.size() - constraint_names_.size());
  const symbolic::LaneArray constants = program_->ConstantsInEveryLane(Equations::ParameterValues(problem, steps));
  const symbolic::LaneArray nodes = program_->ArrayFor(0, 0);
  const symbolic::LaneArray values = program_->ArrayFor(0, 1);
  Measurements result{.outputs = Matrix(steps + 1, outputs)};
  for (int first = 0; first <= steps; first += program_->lanes()) {
    const int count = std::min(program_->lanes(), steps + 1 - first);
    for (int lane = 0; lane < count; ++lane) {
      nodes.at(0, lane) = first + lane;
      nodes.Set(0, 1, lane, RowOf(states, first + lane));
      if (first + lane < steps) nodes.Set(0, 1 + states.cols(), lane, RowOf(controls, first + lane));
    }
    program_->kernel(0)(constants.row(), nodes.row(), values.row());
    for (int lane = 0; lane < count; ++lane) {
      const int k = first + lane;
      for (int i = 0; k == steps && i < needs_control_.size(); ++i) {
        if (needs_control_[i]) values.at(i, lane) = std::numeric_limits<double>::quiet_NaN();
      }
      values.Get(0, 0, lane, RowOf(result.outputs, k));
      for (int i = 0; i < constraint_names_.size(); ++i) {
        const double breach = -values.at(outputs + i, lane);
        if (breach > result.violation.amount) result.violation = {breach, constraint_names_[i], k};
      }
    }
  }
  return result;
}

}  // namespace understudy::planning

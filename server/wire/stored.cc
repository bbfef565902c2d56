#include "wire/stored.h"

namespace understudy::wire {
namespace {

planning::Refinement StoredRefinement(const v1::Plan::Refinement& refinement) {
  return {Stored(refinement.final_error()), refinement.relative_error(), refinement.worst_state(), refinement.cost()};
}

std::vector<report::Signal> Signals(const google::protobuf::RepeatedPtrField<v1::Column>& columns) {
  std::vector<report::Signal> signals;
  for (const v1::Column& column : columns) {
    report::Signal& signal = signals.emplace_back(report::Signal{column.name(), column.unit()});
    if (column.has_min()) signal.limits.push_back(column.min());
    if (column.has_max()) signal.limits.push_back(column.max());
  }
  return signals;
}

}  // namespace

Matrix Stored(const v1::Matrix& matrix) {
  return Eigen::Map<const Matrix>(matrix.values().data(), matrix.rows(), matrix.columns());
}

Vector Stored(const google::protobuf::RepeatedField<double>& values) {
  return Eigen::Map<const Vector>(values.data(), values.size());
}

planning::Plan Stored(const v1::Plan& message) {
  static_assert(static_cast<int>(planning::Stop::kInfeasible) == v1::Plan::Stop_MAX - v1::Plan::CONVERGED);
  planning::Plan plan{.states = Stored(message.states()),
                      .controls = Stored(message.controls()),
                      .outputs = Stored(message.outputs()),
                      .terms = Stored(message.terms()),
                      .cost = message.cost(),
                      .expected_cost = message.expected_cost(),
                      .stop = static_cast<planning::Stop>(message.stop() - v1::Plan::CONVERGED),
                      .message = message.message(),
                      .open_loop = StoredRefinement(message.open_loop()),
                      .closed_loop = StoredRefinement(message.closed_loop())};
  for (const v1::Plan::Iteration& iteration : message.history()) plan.history.push_back({.cost = iteration.cost()});
  return plan;
}

report::Layout LayoutOf(const v1::PlanResult& result) {
  return {result.duration(), result.steps(), Signals(result.states()), Signals(result.controls()),
          Signals(result.outputs())};
}

std::vector<report::Term> TermsOf(const v1::PlanResult& result) {
  std::vector<report::Term> terms;
  for (const v1::PlanResult::Term& term : result.terms()) terms.push_back({term.name(), term.weight()});
  return terms;
}

}  // namespace understudy::wire

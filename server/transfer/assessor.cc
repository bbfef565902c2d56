#include "transfer/assessor.h"

#include <cmath>

#include "base/names.h"

namespace understudy::transfer {

using planning::Plan;

double MeanCost(std::span<const Plan> plans, const Vector& weights) {
  double sum = 0;
  for (const Plan& plan : plans) sum += plan.stop == planning::Stop::kNotFinite ? NAN : weights.dot(plan.terms);
  return sum / static_cast<double>(plans.size());
}

absl::StatusOr<Assessor> Assessor::Create(const model::Task& task, const Joints& joints, symbolic::Compiler& compiler) {
  absl::StatusOr<planning::Measurer> measurer = planning::Measurer::Create(task, compiler);
  if (!measurer.ok()) return measurer.status();
  return Assessor(task, joints, *std::move(measurer));
}

Approach Assessor::Assess(std::span<const Trial> trials, std::span<const Plan> plans) const {
  const Vector& weights = trials[0].problem.weights;
  Approach approach{.cost = MeanCost(plans, weights), .terms = Vector::Zero(weights.size())};
  for (size_t i = 0; i < plans.size(); ++i) {
    const auto [outputs, violation] = measurer_.Measure(trials[i].problem, plans[i].states, plans[i].controls);
    approach.terms += plans[i].terms / static_cast<double>(plans.size());
    if (violation.amount > approach.violation.amount) approach.violation = violation;
    if (i == 0) approach.profile = ProfileOf(plans[i], outputs, trials[i].problem.duration);
  }
  if (!std::isfinite(approach.cost)) approach.terms.setConstant(NAN);
  return approach;
}

Profile Assessor::ProfileOf(const Plan& plan, const Matrix& outputs, double duration) const {
  Profile profile{duration, plan.states, plan.controls};
  if (joints_.positions.empty()) return profile;
  const Impedance impedance(task_, joints_);
  const int steps = static_cast<int>(plan.controls.rows());
  profile.equilibrium = profile.stiffness = Matrix(steps, joints_.positions.size());
  for (int k = 0; k < steps; ++k) {
    const Features features = impedance.At(RowOf(plan.states, k), RowOf(plan.controls, k), duration * k / steps);
    profile.equilibrium.row(k) = features.equilibrium;
    profile.stiffness.row(k) = features.stiffness.diagonal();
  }
  profile.torque = Matrix(steps, joints_.torques.size());
  for (int i = 0; i < joints_.torques.size(); ++i) {
    profile.torque.col(i) = outputs.col(IndexOf(task_.plant.outputs, joints_.torques[i])).head(steps);
  }
  return profile;
}

}  // namespace understudy::transfer

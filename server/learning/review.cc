#include "learning/review.h"

#include <fmt/format.h>

#include <cmath>

#include "planning/explain.h"

namespace understudy::learning {
namespace {

constexpr double kPoorlyExplained = 0.8;
constexpr double kWideInterval = 10;  // The high end over the low.
constexpr double kOddDuration = 3;    // Times the task's, or its inverse.

void CompareChannels(const Lesson& lesson, const Estimate& estimate, Learnt& learnt) {
  const std::vector<Channel>& channels = lesson.demonstrations.channels;
  Matrix sums = Matrix::Zero(std::ssize(channels), 4);  // The count, the values, their squares, the squared errors.
  for (size_t i = 0; i < estimate.plans.size(); ++i) {
    const Matrix& measured = lesson.demonstrations.trials[i].measured;
    const planning::Plan& plan = estimate.plans[i];
    for (Eigen::Index k = 0; k < measured.size(); ++k) {
      const double value = measured.data()[k];
      const Channel& channel = channels[k % measured.cols()];
      const double error = value - (channel.is_output ? plan.outputs : plan.states)(k / measured.cols(), channel.index);
      if (!std::isnan(value))
        sums.row(k % measured.cols()) += Eigen::RowVector4d(1, value, value * value, error * error);
    }
  }
  for (int c = 0; c < channels.size(); ++c) {
    const Eigen::RowVector4d means = sums.row(c) / sums(c, 0);
    const double variance = means[2] - (means[1] * means[1]);
    ChannelFit& fit = learnt.fits[c];
    fit.rms_error = std::sqrt(means[3]);
    fit.explained = means[3] == 0 ? 1 : 1 - (means[3] / variance);
    const double excess = means[3] - (std::isnan(fit.noise) ? 0 : fit.noise * fit.noise / 2);
    if (excess > (1 - kPoorlyExplained) * variance && fit.rms_error > 1e-9) {
      learnt.warnings.push_back(
          fmt::format("plans under the learnt cost explain only {:.0f}% of the variance of '{}': "
                      "a cost term may be missing, or the plant may be wrong",
                      100 * std::max(0.0, fit.explained), channels[c].name));
    }
  }
}

void CheckPlans(const Lesson& lesson, Estimate& estimate, Learnt& learnt) {
  planning::Explainer explainer(lesson.task);
  std::string first_failure;
  int failed = 0;
  for (size_t i = 0; i < estimate.plans.size(); ++i) {
    planning::Plan& plan = estimate.plans[i];
    auto [outputs, violation] = lesson.replanner.measurer().Measure(estimate.problems[i], plan.states, plan.controls);
    plan.outputs = std::move(outputs);
    plan.violation = std::move(violation);
    plan.message = explainer.Explain(estimate.problems[i], plan);
    if (plan.converged() || failed++ > 0) continue;
    first_failure = fmt::format("{}: {}", lesson.demonstrations.trials[i].name, plan.message);
  }
  if (failed == 0) return;
  learnt.failures.push_back(fmt::format("under the learnt cost, {} of {} plans did not converge; for {}", failed,
                                        estimate.plans.size(), first_failure));
}

}  // namespace

void Review(const Lesson& lesson, Estimate estimate, Learnt& learnt) {
  CheckPlans(lesson, estimate, learnt);
  CompareChannels(lesson, estimate, learnt);
  for (const Demonstration& demonstration : lesson.demonstrations.trials) {
    if (std::abs(std::log(demonstration.duration / lesson.task.duration)) < std::log(kOddDuration)) continue;
    learnt.warnings.push_back(
        fmt::format("{} lasts {:.3g} s and the task {:.3g} s: is it one movement, timed in seconds?",
                    demonstration.name, demonstration.duration, lesson.task.duration));
    break;
  }
  std::vector<std::string> loose;
  for (int i = 0; i < learnt.low.size(); ++i) {
    const bool negligible = learnt.high[i] < 1e-3 * estimate.weights.maxCoeff();
    if (learnt.high[i] > kWideInterval * learnt.low[i] && !negligible) loose.push_back(lesson.task.costs[i].name);
  }
  if (!loose.empty()) {
    learnt.warnings.push_back(
        fmt::format("these weights are not known to within a factor of {}: {}", kWideInterval, fmt::join(loose, ", ")));
  }
  learnt.weights = std::move(estimate.weights);
  learnt.reproductions = std::move(estimate.plans);
}

}  // namespace understudy::learning

#include "learning/mwal.h"

#include <fmt/format.h>

#include <cmath>

namespace understudy::learning {
namespace {

constexpr int kDefaultIterations = 100;
constexpr double kDefaultRate = 50;
// Each plan begins from the last, so one that is cut short while the weights move fast catches up later. Cut
// much shorter, it can settle in a worse minimum and bias the weights.
constexpr planning::PlanOptions kOnTheWay = {.tolerance = 1e-6, .max_iterations = 12};
constexpr double kLargestDefaultStep = 1;  // In the logarithm of a weight.
constexpr double kSettled = 1e-3;

template <class Items, class Member>
Vector UnitMean(const Items& items, Member terms) {
  Vector sum = Vector::Zero((items[0].*terms).size());
  for (const auto& item : items) sum += item.*terms;
  return sum.normalized();
}

}  // namespace

Estimate RunMwal(const Lesson& lesson, Learnt& learnt) {
  const auto terms = std::ssize(lesson.task.costs);
  const int iterations = lesson.options.iterations > 0 ? lesson.options.iterations : kDefaultIterations;
  const bool adapt = lesson.options.rate == 0;
  double rate = adapt ? kDefaultRate : lesson.options.rate;
  const double log_beta = -std::log1p(std::sqrt(2 * std::log(terms) / iterations));
  const Vector expert = UnitMean(lesson.demonstrations.trials, &Demonstration::terms);

  Estimate estimate =
      PlanNearDemonstrations(lesson, Vector::Constant(terms, 1.0 / static_cast<double>(terms)), kOnTheWay);
  lesson.report(estimate.weights, 0);
  Vector gap = Vector::Zero(terms);
  double change = 0;
  for (int m = 1; m <= iterations && !lesson.replanner.cancelled(); ++m) {
    const Vector earlier_gap = std::exchange(gap, expert - UnitMean(estimate.plans, &planning::Plan::terms));
    if (!gap.allFinite()) break;
    // The last step overshot by half its length or more.
    if (adapt && gap.dot(earlier_gap) < -earlier_gap.squaredNorm() / 2 && change > kSettled) rate /= 2;
    Vector step = log_beta * rate * gap;
    if (adapt) step /= std::max(1.0, step.cwiseAbs().maxCoeff() / kLargestDefaultStep);
    Vector weights = estimate.weights.cwiseProduct((step.array() - step.maxCoeff()).exp().matrix());
    weights /= weights.sum();
    change = (weights - estimate.weights).norm();
    Replan(lesson, weights, kOnTheWay, estimate);
    lesson.report(weights, static_cast<double>(m) / iterations);
  }
  Replan(lesson, estimate.weights, {}, estimate);
  if (change > kSettled) {
    learnt.warnings.push_back(
        fmt::format("the weights still moved by {:.2g} in the last iteration; use more iterations or, if they "
                    "oscillate, a lower rate",
                    change));
  }
  return estimate;
}

}  // namespace understudy::learning

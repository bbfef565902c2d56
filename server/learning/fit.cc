#include "learning/fit.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>
#include <utility>

#include "learning/posterior.h"

namespace understudy::learning {
namespace {

constexpr int kDefaultIterations = 60;
constexpr int kMostIdleIterations = 3;
constexpr int kIterationsForDoubt = 8;
// Plans are differenced, so they must be far more accurate than the step in a log-weight.
constexpr planning::PlanOptions kAccurate = {.tolerance = 1e-11};
constexpr planning::PlanOptions kRough = {.tolerance = 1e-4, .max_iterations = 12};
constexpr double kLogStep = 0.01;
constexpr double kLargestRadius = 1.5;
// Either ends the fit: a gain in misfit that is small beside the 1 of a standard deviation, or a negligible step.
constexpr double kSmallGain = 0.1;
constexpr double kSmallStep = 1e-4;
constexpr double kNearlyBest = 0.8;   // The share of the plain misfit that a step leaves.
constexpr double kLikeDeviance = 6;   // Two fits this close explain the data about equally well.
constexpr double kWeaklyShown = 0.3;  // A log-weight's standard deviation.

class Fitter {
 public:
  Fitter(const Lesson& lesson, const std::shared_ptr<const symbolic::Program>& whitener, const Adjoint& adjoint)
      : lesson_(lesson), likelihood_(lesson, whitener), adjoint_(adjoint) {}

  Estimate Run(std::span<const Vector> guesses, Learnt& learnt) {
    Fit fit{BestOf(guesses)};
    lesson_.report(fit.estimate.weights, 0);
    // The plain distance comes first. Far from the answer, disturbances would explain the misfit away.
    Descend(Disturbance::kNone, fit);
    Fit rival = fit;
    Descend(Disturbance::kPush, fit);
    if (!std::isfinite(fit.deviance)) return fit.estimate;
    // Noise on the commands also shifts the mean movement, so it can be compared only once the weights have followed.
    std::vector<Vector> others;
    if (fit.variability.push > 0) {
      Descend(Disturbance::kMotor, rival);
      if (rival.deviance < fit.deviance) std::swap(fit, rival);
      if (rival.deviance < fit.deviance + kLikeDeviance) others.push_back(rival.estimate.weights);
      lesson_.report(fit.estimate.weights, 1);
    }
    if (!fit.settled) learnt.failures.push_back(fmt::format("the fit did not settle in {} iterations", fit.iterations));
    for (int c = 0; c < learnt.fits.size(); ++c) learnt.fits[c].noise = fit.variability.sensors[c];

    likelihood_.set_variability(fit.variability);
    likelihood_.Linearise(fit.estimate);
    const Coordinates coordinates = Around(fit.estimate);
    const LocalModel model = likelihood_.Expand(fit.estimate, coordinates, kLogStep, kAccurate);
    const Posterior posterior(model, coordinates);
    for (const model::Doubt& doubt : lesson_.task.plant.uncertainty)
      others.push_back(WeightsUnder(fit.estimate, doubt));
    const Matrix intervals = posterior.Intervals(Powers(fit.estimate, model, posterior), others);
    learnt.low = intervals.row(0).transpose().cwiseMin(fit.estimate.weights);
    learnt.high = intervals.row(1).transpose().cwiseMax(fit.estimate.weights);
    return fit.estimate;
  }

 private:
  struct Fit {
    Estimate estimate;
    Variability variability;
    double deviance = 0;
    int iterations = 0;
    bool settled = false;
  };

  // Fits the variability and the weights in turn. Without disturbances it only gets near, unless that is all there is.
  void Descend(Disturbance disturbance, Fit& fit) {
    const int most = lesson_.options.iterations > 0 ? lesson_.options.iterations : kDefaultIterations;
    if (fit.iterations > 0) likelihood_.set_variability(fit.variability);
    fit.deviance = likelihood_.Calibrate(fit.estimate, disturbance);
    fit.settled &= !likelihood_.variability().disturbed();
    radius_ = kLargestRadius;
    double least = fit.deviance;
    int idle = 0;
    while (!fit.settled && fit.iterations < most && std::isfinite(fit.deviance) && !lesson_.replanner.cancelled()) {
      const double before = Misfit(fit.estimate);
      fit.settled = !Improve(fit.estimate);
      const bool near = Misfit(fit.estimate) > kNearlyBest * before;
      if ((fit.settled || fit.iterations == 0) && ReturnToDemonstrations(fit.estimate)) fit.settled = false;
      ++fit.iterations;
      lesson_.report(fit.estimate.weights, fit.iterations / (fit.iterations + 4.0));
      fit.deviance = likelihood_.Calibrate(fit.estimate, disturbance);
      idle = fit.deviance < least - kSmallGain ? 0 : idle + 1;
      if (fit.deviance < least - kLikeDeviance && likelihood_.variability().disturbed()) fit.settled = false;
      least = std::min(least, fit.deviance);
      // The gains change a little with each new plan, which can keep the steps from ever vanishing.
      fit.settled |= idle >= kMostIdleIterations;
      if (near && disturbance == Disturbance::kNone) break;
    }
    fit.variability = likelihood_.variability();
  }

  double Misfit(const Estimate& estimate) { return likelihood_.Misfits(estimate).sum(); }

  // How hard the terms pull is taken from the plans, since noise in a recording exaggerates some pulls.
  Coordinates Around(const Estimate& estimate) const {
    InverseKkt pulls(lesson_.task);
    for (size_t i = 0; i < estimate.plans.size(); ++i) {
      const planning::Plan& plan = estimate.plans[i];
      const Demonstration planned{
          .duration = estimate.problems[i].duration, .states = plan.states, .controls = plan.controls};
      pulls.Add(planned, adjoint_.Run(planned));
    }
    return {estimate.weights, pulls.BalancedWeights()};
  }

  // Judged before any variability is fitted, by the plain distance between the trajectories.
  Estimate BestOf(std::span<const Vector> guesses) {
    std::optional<Estimate> best;
    double least = model::kUnlimited;
    for (const Vector& weights : guesses) {
      Estimate estimate = PlanNearDemonstrations(lesson_, weights, kRough);
      likelihood_.Linearise(estimate);
      const double misfit = likelihood_.Misfits(estimate).sum();
      if (best && misfit >= least) continue;
      best = std::move(estimate);
      least = misfit;
    }
    Replan(lesson_, best->weights, kAccurate, *best);
    return *std::move(best);
  }

  // One Gauss-Newton step within a trust region. Returns whether another is worth taking.
  bool Improve(Estimate& estimate) {
    const Coordinates coordinates = Around(estimate);
    const LocalModel model = likelihood_.Expand(estimate, coordinates, kLogStep, kAccurate);
    const Posterior posterior(model, coordinates);
    const double misfit = Misfit(estimate);
    for (double share = 1; radius_ > kSmallStep && !lesson_.replanner.cancelled(); share /= 2) {
      const Vector step = posterior.Step(radius_);
      const double length = step.cwiseAbs().maxCoeff();
      Estimate next = estimate;
      for (size_t i = 0; i < next.problems.size(); ++i) MoveStart(share * model.StartStep(i, step), next.problems[i]);
      Replan(lesson_, coordinates.Moved(step), kAccurate, next);
      const double expected = posterior.Gain(step) + (share * model.start_gain);
      const double gain = misfit - Misfit(next) - coordinates.PriorMisfit(step);
      if (gain > 0) {
        estimate = std::move(next);
        const bool cut_short = length > 0.99 * radius_ && gain > expected / 2;
        if (cut_short) radius_ = std::min(2 * radius_, kLargestRadius);
        if (gain < expected / 4) radius_ = std::max(length, kSmallStep * 4) / 2;
        return cut_short || (gain > kSmallGain && (length > kSmallStep || gain > misfit / 2));
      }
      if (expected < kSmallGain) break;
      radius_ = length / 4;
    }
    return false;
  }

  void MoveStart(const Vector& step, planning::Problem& problem) const {
    for (int i = 0; i < step.size(); ++i) {
      const model::Signal& state = lesson_.task.plant.states[i];
      problem.start[i] = std::clamp(problem.start[i] + step[i], state.min, state.max);
    }
  }

  // A plan that followed the weights here may have slipped into another minimum than its demonstrator's. Returns
  // whether planning afresh from any demonstration explains it clearly better.
  bool ReturnToDemonstrations(Estimate& estimate) {
    Estimate fresh = estimate;
    for (size_t i = 0; i < fresh.problems.size(); ++i) {
      fresh.problems[i] = lesson_.demonstrations.trials[i].AsProblem(lesson_.task, estimate.weights,
                                                                     lesson_.demonstrations.states_known);
      fresh.problems[i].start = estimate.problems[i].start;
    }
    fresh.plans = lesson_.replanner.Solve(fresh.problems, kAccurate);
    const Vector before = likelihood_.Misfits(estimate);
    const Vector after = likelihood_.Misfits(fresh);
    bool any = false;
    for (int i = 0; i < before.size(); ++i) {
      if (after[i] > (0.95 * before[i]) - 10) continue;
      estimate.plans[i] = std::move(fresh.plans[i]);
      any = true;
    }
    if (any) radius_ = kLargestRadius;
    return any;
  }

  // Plans respond to a small weight in proportion, and to an overwhelming one as to its inverse. That decides whether
  // its interval reaches to 0 or to 1, so it is measured: by doubling the weight.
  Vector Powers(const Estimate& estimate, const LocalModel& model, const Posterior& posterior) {
    Vector powers = Vector::Zero(estimate.weights.size());
    if (posterior.LargestDeviation() < kWeaklyShown) return powers;
    const LocalModel doubled = likelihood_.Expand(estimate, Around(estimate), std::numbers::ln2, kAccurate);
    for (int i = 0; i < powers.size(); ++i) {
      // For the power p, the mean slope over a doubling is very nearly 2^(p/2) times the first.
      const double power = std::log2(doubled.hessian(i, i) / model.hessian(i, i));
      if (std::isfinite(power) && model.hessian(i, i) > 1e-3) powers[i] = std::clamp(power, -1.0, 1.0);
    }
    return powers;
  }

  // The fit repeated on the plant as the doubt has it.
  Vector WeightsUnder(const Estimate& estimate, const model::Doubt& doubt) {
    Estimate other = estimate;
    for (planning::Problem& problem : other.problems) {
      for (const auto& [index, value] : doubt.values) problem.parameters[index] = value;
    }
    Replan(lesson_, other.weights, kAccurate, other);
    radius_ = kLargestRadius;
    for (int iteration = 0; iteration < kIterationsForDoubt && Improve(other);) ++iteration;
    return other.weights;
  }

  const Lesson& lesson_;
  Likelihood likelihood_;
  const Adjoint& adjoint_;
  double radius_ = kLargestRadius;
};

}  // namespace

Estimate RunFit(const Lesson& lesson, const std::shared_ptr<const symbolic::Program>& whitener, const Adjoint& adjoint,
                const InverseKkt& kkt, Learnt& learnt) {
  const Vector balanced = kkt.BalancedWeights();
  const Vector uniform = Vector::Constant(balanced.size(), 1.0 / static_cast<double>(balanced.size()));
  return Fitter(lesson, whitener, adjoint).Run(std::array{kkt.Weights(), balanced, uniform}, learnt);
}

}  // namespace understudy::learning

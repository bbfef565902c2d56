#include "planning/search.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <limits>

namespace understudy::planning {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Damping is the regularisation's cost for moving a control by its range at every step, as a share of the cost's scale.
constexpr double kLeastDamping = 1e-14;
constexpr double kMostDamping = 1e14;
constexpr double kRoundOff = 1e-13;
constexpr double kFeasible = 1e-7;

}  // namespace

Search::Search(const PlanOptions& options, const Vector& weights, int steps, int constraints, bool held)
    : options_(options),
      weights_(weights),
      steps_(steps),
      terms_(Vector::Constant(weights.size(), std::numeric_limits<double>::quiet_NaN())),
      residuals_(constraints),
      cost_(kInfinity),
      damping_(kLeastDamping),
      penalties_(constraints, 1),
      earlier_residuals_(constraints, kInfinity) {
  history_.reserve(32);
  if (held) {
    history_.push_back({.cost = cost_});
    need_ = Need::kBackward;
  }
}

double Search::StepSize(int trials_ahead) const { return std::ldexp(1, -(trial_ + trials_ahead)); }
double Search::regularisation() const { return damping_ * scale_ / steps_; }
double Search::negligible() const { return 1e-24 * scale_; }
double Search::Predicted(double step) const { return -step * (backward_.slope + (step * backward_.curvature / 2)); }
double Search::Threshold() const { return std::max(options_.tolerance, kRoundOff) * scale_; }

bool Search::Judge(const RolloutResult& rollout) {
  double cost = 0;
  double scale = 0;
  for (int i = 0; i < weights_.size(); ++i) {
    cost += weights_[i] * rollout.terms[i];
    scale += std::abs(weights_[i] * rollout.terms[i]);
  }
  const bool finite = rollout.finite && std::isfinite(scale + rollout.surcharge);
  if (open_loop()) {
    Adopt(rollout, cost, scale);
    history_.push_back({.cost = cost});
    for (double& penalty : penalties_) penalty = 10 * scale_ / steps_;
    need_ = Need::kBackward;
    if (!finite) Finish(Stop::kNotFinite);
    return true;
  }

  const double step = StepSize(0);
  const double gain = (cost_ - cost) + (backward_.surcharge - rollout.surcharge);
  const bool accepted = finite && gain >= 0.1 * Predicted(step);
  const bool settled =
      (Predicted(1) <= Threshold() || backward_.largest_step < 1e-12) && !(accepted && gain > 2 * Threshold());
  const bool undamped = damping_ <= 1e-2;
  if (!accepted && !(settled && undamped)) {
    if (++trial_ <= 5) return false;
    EndIteration(0);
    if (second_order_) {
      LeaveSecondOrder();
    } else if (!Dampen()) {
      Finish(std::isfinite(cost_) ? Stop::kStalled : Stop::kNotFinite);
    }
    return false;
  }
  const double ratio = gain / Predicted(step);
  if (accepted) Adopt(rollout, cost, scale);
  const int halvings = trial_;
  EndIteration(accepted ? step : 0);
  if (settled && undamped) {
    Settle();
    return accepted;
  }
  if (halvings >= 2) {
    Dampen();
  } else if (halvings == 0 && (settled || ratio > 0.5)) {
    damping_ = std::max(kLeastDamping, damping_ / 10);
  }
  if (!second_order_ && --second_order_wait_ < 0 && gain < 0.05 * scale_) second_order_ = true;
  return accepted;
}

void Search::Judge(const BackwardResult& backward) {
  backward_ = backward;
  has_gains_ = backward.sound && std::isfinite(backward.slope + backward.curvature + backward.surcharge);
  if (has_gains_) {
    need_ = Need::kRollout;
    return;
  }
  if (second_order_) {
    LeaveSecondOrder();
  } else if (!Dampen()) {
    Finish(Stop::kNotFinite);
  }
}

void Search::MultipliersUpdated() {
  for (size_t i = 0; i < penalties_.size(); ++i) {
    if (residuals_[i] > kFeasible && residuals_[i] > earlier_residuals_[i] / 4) penalties_[i] *= 10;
  }
  earlier_residuals_ = residuals_;
  need_ = Need::kBackward;
}

void Search::RunOutOfTime() {
  if (!open_loop() && need_ != Need::kNothing) Finish(Stop::kTimeBudget);
}

void Search::Report(Plan& plan) {
  plan.cost = plan.expected_cost = cost_;
  plan.terms = std::move(terms_);
  plan.stop = stop_;
  plan.history = std::move(history_);
}

void Search::Adopt(const RolloutResult& rollout, double cost, double scale) {
  std::ranges::copy(rollout.terms, terms_.begin());
  std::ranges::copy(rollout.residuals, residuals_.begin());
  cost_ = cost;
  scale_ = std::max(scale + std::abs(rollout.surcharge), 1e-100);
}

void Search::EndIteration(double step) {
  history_.push_back({cost_, step, damping_, second_order_});
  trial_ = 0;
  need_ = Need::kBackward;
  if (history_.size() > options_.max_iterations) Finish(Stop::kIterationLimit);
}

void Search::Settle() {
  if (std::ranges::all_of(residuals_, [](double residual) { return residual <= kFeasible; })) {
    Finish(Stop::kConverged);
  } else if (need_ != Need::kNothing) {
    need_ = Need::kMultipliers;
  }
}

void Search::Finish(Stop stop) {
  stop_ = stop;
  need_ = Need::kNothing;
}

bool Search::Dampen() {
  damping_ = std::max(1e-2, damping_ * 10);
  return damping_ <= kMostDamping;
}

void Search::LeaveSecondOrder() {
  second_order_ = false;
  second_order_wait_ = static_cast<int>(1 * ++second_order_failures_);
}

}  // namespace understudy::planning

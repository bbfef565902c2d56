#include "planning/search.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace understudy::planning {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kRoundOff = 1e-13;  // Of the cost's scale.

// The line search.
constexpr double kSufficientGain = 0.1;  // Of the predicted gain.
constexpr int kMostHalvings = 3;

// Bold first steps saturate the controls, which loses their feedback and tends to find worse minima. So a cold start
// begins heavily damped, and the damping falls as fast as the quadratic model proves right.
constexpr double kColdDamping = 10;
constexpr double kWarmDamping = 1e-6;
constexpr double kLeastDamping = 1e-24;
constexpr double kMostDamping = 1e16;
constexpr double kGoodAgreement = 0.75;  // Actual gain over predicted.

// Exact second derivatives find worse minima from afar and cost more, so they wait until steps gain little and
// Gauss-Newton mispredicts them.
constexpr double kSecondOrderGain = 0.02;
constexpr double kMisprediction = 0.1;
constexpr double kFirstDoubt = 0.25;
constexpr double kDoubtFactor = 4;

// The augmented Lagrangian.
constexpr double kFeasible = 1e-7;
constexpr double kFirstPenalty = 10;  // For a unit breach at every step, as a share of the scale.
constexpr double kPenaltyGrowth = 10;
constexpr int kMostFutileUpdates = 8;

// A problem gives up once even this many times the predicted gain would not take it below its bar.
constexpr double kOptimism = 30;

}  // namespace

Search::Search(const PlanOptions& options, const Problem& problem, int steps, int constraints, bool held)
    : options_(options),
      problem_(problem),
      steps_(steps),
      terms_(Vector::Constant(problem.weights.size(), std::numeric_limits<double>::quiet_NaN())),
      residuals_(constraints),
      cost_(kInfinity),
      damping_(problem.guess_is_close ? kWarmDamping : kColdDamping),
      penalties_(constraints, 1),
      earlier_residuals_(constraints, kInfinity) {
  if (held) {
    history_.push_back({.cost = cost_});
    need_ = Need::kBackward;
  }
}

double Search::StepSize(int trials_ahead) const { return 1.0 / (1 << (halvings_ + trials_ahead)); }
double Search::negligible() const { return kRoundOff * kRoundOff * scale_; }
double Search::Predicted(double step) const { return -step * (backward_.slope + (step * backward_.curvature / 2)); }

// A step that is small only because it is damped says nothing about how near the minimum is.
bool Search::StepIsUndamped() const {
  return regularisation() * backward_.movement <= -backward_.slope / 2 || damping_ == kLeastDamping;
}

bool Search::IsSettled(double gain) const {
  const double threshold = std::max(options_.tolerance, kRoundOff) * scale_;
  // Where the least cost is zero, no gain is ever a small share of it, but the steps vanish.
  const bool still = backward_.movement < kRoundOff * kRoundOff && damping_ <= kColdDamping;
  return std::isfinite(cost_) && (still || (Predicted(1) <= threshold && gain <= 2 * threshold && StepIsUndamped()));
}

bool Search::Judge(const RolloutResult& rollout) {
  const double cost = problem_.weights.dot(Vector::Map(rollout.terms.data(), terms_.size()));
  const bool finite = rollout.finite && std::isfinite(cost + rollout.surcharge);
  if (open_loop()) {
    Adopt(rollout);
    history_.push_back({.cost = cost_});
    need_ = Need::kBackward;
    if (options_.max_iterations == 0) Finish(Stop::kIterationLimit);
    if (!finite) Finish(Stop::kNotFinite);
    return true;
  }

  const double step = StepSize(0);
  const double gain = finite ? (cost_ - cost) + (backward_.surcharge - rollout.surcharge) : -kInfinity;
  const bool accepted = gain >= kSufficientGain * Predicted(step);
  const bool settled = IsSettled(gain);
  // Round-off hides a gain this small, so only less damping can show whether there is more to be had.
  const bool imperceptible = Predicted(1) <= kRoundOff * scale_ && std::abs(gain) <= 10 * kRoundOff * scale_;
  if (!accepted && !settled && !imperceptible) {
    Reject();
    return false;
  }
  const bool hopeless = StepIsUndamped() && cost - (kOptimism * Predicted(1)) > problem_.bar;
  if (accepted) Adopt(rollout);
  EndIteration(accepted ? step : 0);
  if (hopeless) {
    Finish(Stop::kStalled);
  } else if (settled) {
    Settle();
  } else {
    Adapt(step, imperceptible ? Predicted(step) : gain, Predicted(1) <= options_.tolerance * scale_);
  }
  return accepted;
}

void Search::Judge(const BackwardResult& backward) {
  backward_ = backward;
  has_gains_ = backward.sound && std::isfinite(backward.slope + backward.curvature + backward.surcharge);
  if (has_gains_) {
    need_ = Need::kRollout;
  } else if (doubt_ < 1) {
    DoubtSecondOrder();
    // Between controls with the same effect, only damping can offset a curvature, which shrinks with the gain.
    damping_ = std::clamp(3 * damping_, 10 * last_gain_, kMostDamping);
  } else {
    damping_ = std::max(100 * damping_, 1e-3);
    if (damping_ > kMostDamping) Finish(Stop::kNotFinite);
  }
}

void Search::MultipliersUpdated() {
  bool any_progress = false;
  for (size_t i = 0; i < penalties_.size(); ++i) {
    if (residuals_[i] <= kFeasible) continue;
    if (residuals_[i] > earlier_residuals_[i] / 10) penalties_[i] *= kPenaltyGrowth;
    any_progress |= residuals_[i] < 0.9 * earlier_residuals_[i];
  }
  earlier_residuals_ = residuals_;
  futile_updates_ = any_progress ? 0 : futile_updates_ + 1;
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

void Search::Adopt(const RolloutResult& rollout) {
  const bool first = !std::isfinite(cost_);
  std::ranges::copy(rollout.terms, terms_.begin());
  std::ranges::copy(rollout.residuals, residuals_.begin());
  cost_ = problem_.weights.dot(terms_);
  const double scale =
      std::max(problem_.weights.cwiseAbs().dot(terms_.cwiseAbs()) + std::abs(rollout.surcharge), 1e-100);
  // A cost that falls does not by itself make bolder steps safe.
  if (!first) damping_ = std::clamp(damping_ * std::clamp(scale_ / scale, 1.0, 1e3), kLeastDamping, kMostDamping);
  scale_ = scale;
  if (first) std::ranges::fill(penalties_, kFirstPenalty * scale_ / steps_);
}

void Search::Reject() {
  if (halvings_ < kMostHalvings) {
    ++halvings_;
    return;
  }
  const double step = StepSize(1);
  EndIteration(0);
  if (doubt_ < 1) DoubtSecondOrder();
  DampenFor(step);
  if (damping_ > kMostDamping) Finish(std::isfinite(cost_) ? Stop::kStalled : Stop::kNotFinite);
}

void Search::Adapt(double step, double gain, bool nearly_settled) {
  const double agreement = gain / Predicted(step);
  const double misprediction = std::abs(agreement - 1);
  last_gain_ = std::min(gain / scale_, 1.0);
  if (step < 0.5) {
    DampenFor(step);
  } else if (step == 1 && (nearly_settled || agreement > kGoodAgreement)) {
    damping_ = std::max(kLeastDamping, damping_ * std::max(1e-3, std::min(0.1, misprediction)));
    if (doubt_ < 1) doubt_ /= kDoubtFactor;
  }
  const bool misled = step < 1 || misprediction > kMisprediction;
  if (doubt_ == 1 && --second_order_wait_ < 0 && misled && last_gain_ < kSecondOrderGain) doubt_ = kFirstDoubt;
}

void Search::EndIteration(double step) {
  history_.push_back({cost_, step, damping_, doubt_ < 1});
  halvings_ = 0;
  need_ = Need::kBackward;
  if (history_.size() > options_.max_iterations) Finish(Stop::kIterationLimit);
}

void Search::Settle() {
  if (std::ranges::all_of(residuals_, [](double residual) { return residual <= kFeasible; })) {
    Finish(Stop::kConverged);
  } else if (futile_updates_ >= kMostFutileUpdates) {
    Finish(Stop::kInfeasible);
  } else if (need_ != Need::kNothing) {
    need_ = Need::kMultipliers;
  }
}

void Search::Finish(Stop stop) {
  stop_ = stop;
  need_ = Need::kNothing;
}

// Raises the damping to where a full step would be about as long as `step` of the present one.
void Search::DampenFor(double step) {
  const double needed = ((1 / step) - 1) * Predicted(1) * steps_ / (scale_ * backward_.movement);
  damping_ = std::max(2 * damping_, std::min(1e3 * std::max(damping_, 1.0), needed));
}

// Each return to Gauss-Newton stays there longer, so that the two cannot alternate for ever.
void Search::DoubtSecondOrder() {
  doubt_ = std::clamp(doubt_ * kDoubtFactor, kFirstDoubt / 8, 1.0);
  if (doubt_ == 1) second_order_wait_ = ++second_order_failures_;
}

}  // namespace understudy::planning

#include "planning/search.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace understudy::planning {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kRoundOff = 1e-13;  // Of the cost's scale.
constexpr double kLeastScale = 1e-100;
constexpr size_t kUsualIterations = 16;

// The line search.
constexpr double kSufficientGain = 0.2;  // Of the predicted gain.
constexpr double kNearGuide = 0.1;       // Of the cost's scale.
constexpr int kMostHalvings = 3;
constexpr double kSwing = 0.5;    // Of the change before.
constexpr size_t kPatience = 40;  // Iterations that gain nothing beyond round-off.

// Bold first steps saturate the controls, which loses their feedback and tends to find worse minima. So a cold start
// begins heavily damped, and the damping falls after each full step, the faster the better it was predicted.
constexpr double kColdDamping = 10;
constexpr double kSlightDamping = 1e-2;
constexpr double kWarmDamping = 1e-6;
constexpr double kLeastDamping = 1e-24;
constexpr double kMostDamping = 1e16;
constexpr double kGoodAgreement = 0.65;  // Actual gain over predicted.

// Exact second derivatives find worse minima from afar and cost more, so they wait until steps gain little and
// Gauss-Newton mispredicts them.
constexpr double kSecondOrderGain = 0.04;
constexpr double kMisprediction = 0.25;
constexpr double kFirstDoubt = 0.375;
constexpr double kDoubtFactor = 5;

// While a constraint is broken, the multipliers are updated once a step gains less than this share of its price.
constexpr double kShareOfBreach = 0.2;
constexpr double kLoosestInnerTolerance = 1e-2;

// A problem gives up once even this many times the predicted gain would not take it below its bar.
constexpr double kOptimism = 30;

}  // namespace

Search::Search(const PlanOptions& options, const Problem& problem, int steps, int constraints, bool noisy, bool guided)
    : options_(options),
      problem_(problem),
      steps_(steps),
      noisy_(noisy),
      guided_(guided),
      best_merit_(kInfinity),
      terms_(problem.weights.size()),
      damping_(problem.guess_is_close || guided ? kWarmDamping : kColdDamping),
      penalties_(constraints, problem.duals.penalties) {}

double Search::StepSize(int trials_ahead) const { return 1.0 / (1 << (halvings_ + trials_ahead)); }
double Search::negligible() const { return kRoundOff * kRoundOff * scale_; }
double Search::Predicted(double step) const { return -step * (backward_.slope + (step * backward_.curvature / 2)); }

// A step that is small only because it is damped says nothing about how near the minimum is.
bool Search::StepIsUndamped() const { return regularisation() * backward_.movement <= std::abs(backward_.slope) / 2; }

// Whether the last step undid much of the one before. Under noise both can gain, since each backward pass prices the
// noise anew, and only shorter steps end the swinging.
bool Search::Swings() const {
  const auto change = [&](int back) { return history_.end()[-back].cost - history_.end()[-back - 1].cost; };
  return history_.size() > 2 && change(1) / change(2) < -kSwing;
}

double Search::Tolerance() const {
  if (penalties_.satisfied()) return options_.tolerance;
  return std::min(kLoosestInnerTolerance, kShareOfBreach * penalties_.BreachCost() / scale_);
}

bool Search::IsSettled(double gain, double tolerance) const {
  const double threshold = std::max(tolerance, kRoundOff) * scale_;
  // Where the least cost is zero, no gain is ever a small share of it, but the steps vanish.
  const bool still = backward_.movement < kRoundOff * kRoundOff;
  return StepIsUndamped() && (still || (Predicted(1) <= threshold && gain <= 2 * threshold));
}

bool Search::Judge(const RolloutResult& rollout) {
  const double cost = problem_.weights.dot(Vector::Map(rollout.terms.data(), terms_.size()));
  const bool finite = rollout.finite && std::isfinite(cost + rollout.surcharge);
  if (open_loop_) {
    Begin(rollout, finite);
    return true;
  }
  if (guided_) return LeaveGuide(rollout, finite ? cost + rollout.surcharge : kInfinity);

  const double step = StepSize(0);
  const double gain = finite ? (cost_ - cost) + (backward_.surcharge - rollout.surcharge) : -kInfinity;
  const bool accepted = gain >= kSufficientGain * Predicted(step);
  const bool settled = IsSettled(gain, Tolerance());
  const bool fully_settled = IsSettled(gain, options_.tolerance);
  // Round-off hides a gain this small, so only less damping can show whether there is more to be had.
  const bool imperceptible = Predicted(1) <= kRoundOff * scale_ && std::abs(gain) <= 10 * kRoundOff * scale_;
  if (!accepted && !settled && !imperceptible) {
    Reject();
    return false;
  }
  // The prediction was net of the damping's charge, which the real cost does not include.
  const double agreement = gain / (Predicted(step) + (regularisation() * rollout.movement / 2));
  const bool hopeless = StepIsUndamped() && cost - (kOptimism * Predicted(1)) > problem_.bar;
  if (accepted) Adopt(rollout);
  if (settled || gain > kRoundOff * scale_) last_progress_ = history_.size();
  EndIteration(accepted ? step : 0);
  if (hopeless) {
    Finish(Stop::kStalled);
  } else if (settled) {
    Settle(fully_settled);
  } else {
    Adapt(step, imperceptible ? Predicted(step) : gain, imperceptible ? 1 : agreement);
    if (noisy_ && Swings()) halvings_ = std::min(1 - std::ilogb(step), kMostHalvings);
  }
  return accepted;
}

void Search::Begin(const RolloutResult& rollout, bool finite) {
  Adopt(rollout);
  history_.reserve(kUsualIterations);
  history_ = {{.cost = cost_}};
  open_loop_ = false;
  halvings_ = 0;
  need_ = Need::kBackward;
  if (options_.max_iterations == 0 && !guided_) Finish(Stop::kIterationLimit);
  if (!finite) Finish(Stop::kNotFinite);
}

// Takes a step that does about as well as the guide. Failing that, tries every size and goes back for the best.
bool Search::LeaveGuide(const RolloutResult& rollout, double merit) {
  const bool going_back = best_halvings_ < 0;
  if (going_back || merit <= cost_ + backward_.surcharge + (kNearGuide * scale_)) {
    guided_ = false;
    Begin(rollout, true);
    return true;
  }
  if (merit < best_merit_) {
    best_merit_ = merit;
    best_halvings_ = halvings_;
  }
  if (++halvings_ > kMostHalvings) {
    halvings_ = std::exchange(best_halvings_, -1);
    if (best_merit_ == kInfinity) Finish(Stop::kNotFinite);
  }
  return false;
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
  penalties_.Tighten();
  need_ = Need::kBackward;
}

void Search::RunOutOfTime() {
  if (!open_loop_ && !guided_ && need_ != Need::kNothing) Finish(Stop::kTimeBudget);
}

void Search::Report(Plan& plan) {
  plan.cost = plan.expected_cost = cost_;
  plan.terms = std::move(terms_);
  plan.stop = stop_;
  if (penalties_.updated()) plan.duals.penalties = penalties_.values();
  plan.history = std::move(history_);
}

void Search::Adopt(const RolloutResult& rollout) {
  std::ranges::copy(rollout.terms, terms_.begin());
  cost_ = problem_.weights.dot(terms_);
  const double terms_scale = std::max(problem_.weights.cwiseAbs().dot(terms_.cwiseAbs()), kLeastScale);
  penalties_.Observe(rollout.residuals, rollout.magnitudes, (terms_scale > kLeastScale ? terms_scale : 1) / steps_);
  const double scale = terms_scale + std::abs(rollout.surcharge);
  // A cost that falls does not by itself make bolder steps safe.
  if (!open_loop_) damping_ = std::min(damping_ * std::clamp(scale_ / scale, 1.0, 1e3), kMostDamping);
  scale_ = scale;
}

void Search::Reject() {
  if (halvings_ < kMostHalvings) {
    ++halvings_;
    return;
  }
  const double step = StepSize(1);
  // Against a stiff limit, every step that is not damped can fail although there is nothing left to gain.
  const bool flat = damping_ <= kSlightDamping && Predicted(1) <= Tolerance() * scale_;
  if (flat) last_progress_ = history_.size();
  EndIteration(0);
  if (flat) {
    Settle(Predicted(1) <= options_.tolerance * scale_);
    return;
  }
  if (doubt_ < 1) DoubtSecondOrder();
  DampenFor(step);
  if (damping_ > kMostDamping) Finish(Stop::kStalled);
}

void Search::Adapt(double step, double gain, double agreement) {
  const double misprediction = std::abs(agreement - 1);
  last_gain_ = std::min(gain / scale_, 1.0);
  if (step == 1) {
    damping_ = std::max(kLeastDamping, damping_ * std::max(1e-3, std::min(1.0 / 3, 2 * misprediction)));
    const bool nearly_settled = Predicted(1) <= options_.tolerance * scale_;
    if (doubt_ < 1 && (nearly_settled || agreement > kGoodAgreement)) doubt_ /= kDoubtFactor;
  } else if (step < 0.5) {
    DampenFor(step);
  }
  const bool misled = step < 1 || misprediction > kMisprediction;
  if (doubt_ == 1 && --second_order_wait_ < 0 && misled && last_gain_ < kSecondOrderGain) doubt_ = kFirstDoubt;
}

void Search::EndIteration(double step) {
  history_.push_back({cost_, step, damping_, doubt_ < 1});
  halvings_ = 0;
  need_ = Need::kBackward;
  if (history_.size() > last_progress_ + kPatience) Finish(Stop::kStalled);
  if (history_.size() > options_.max_iterations) Finish(Stop::kIterationLimit);
}

void Search::Settle(bool fully) {
  if (penalties_.satisfied()) {
    if (fully) Finish(Stop::kConverged);
  } else if (penalties_.hopeless()) {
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

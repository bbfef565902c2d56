#include "live/senses.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "live/intake.h"
#include "model/signals.h"
#include "wire/execution.h"

namespace understudy::live {
namespace {

constexpr int kRememberedControls = 256;
// After this long without a tick, nobody knows what the robot ran, so the estimate begins again.
constexpr double kLongestGap = 0.25;  // Seconds.
constexpr double kPeriodsInLongestGap = 10;
// A new estimate has settled once its allowance is within the margin, or keeps this share from one tick to the next.
constexpr double kSettled = 0.9;
constexpr double kLongestSettling = 0.5;  // Seconds.

}  // namespace

absl::StatusOr<Senses> Senses::Create(const model::Scene& scene, const Options& options,
                                      const symbolic::CompilerOptions& compiling) {
  const model::Plant& plant = scene.plant;
  Senses senses;
  for (int i = 0; i < plant.states.size(); ++i) {
    senses.start_.push_back(options.plan != nullptr ? options.plan->table.states[i]
                                                    : scene.start[i].base.value() + (scene.start[i].width / 2));
    if (plant.states[i].periodic) senses.periodic_.push_back(i);
  }
  if (options.plan != nullptr) senses.start_tolerance_ = options.plan->start_tolerance;
  senses.record_.resize(plant.states.size() + (options.measured ? plant.measurements.size() : 0));
  if (!options.measured) return senses;

  symbolic::Compiler compiler(compiling);
  absl::StatusOr<estimation::Linearisation> linearisation = estimation::Linearisation::Create(plant, compiler);
  if (!linearisation.ok()) return linearisation.status();
  senses.estimator_.emplace(*std::move(linearisation));
  senses.models_.emplace(plant, options.most_fallback_rows);
  senses.longest_gap_ = std::max(kLongestGap, kPeriodsInLongestGap / scene.rate);
  senses.controls_.setZero(kRememberedControls, std::ssize(plant.controls));
  senses.begins_.setZero(kRememberedControls);
  if (!options.time_scale) return senses;

  absl::StatusOr<estimation::Allowance> allowance = estimation::Allowance::Create(scene, compiler);
  if (!allowance.ok()) return allowance.status();
  senses.allowance_ = *std::move(allowance);
  senses.time_scale_ = *options.time_scale;
  senses.margin_ = scene.margin;
  return senses;
}

v1::Answer::Fault Senses::Take(simulation::Tick& tick, std::span<const double> control, double lag) {
  if (!estimator_) {
    for (size_t i = 0; i < record_.size(); ++i) {
      const bool wraps = std::ranges::binary_search(periodic_, i);
      record_[i] = wraps ? model::Unwrapped(tick.state[i], (time_ ? record_ : start_)[i]) : tick.state[i];
    }
  } else if (!Estimate(tick, control, lag)) {
    time_.reset();
    return v1::Answer::BAD_STATE;
  }
  time_ = tick.time;
  tick.state = std::span(record_).first(start_.size());
  return !allowance_ || Allow(tick) ? v1::Answer::NO_FAULT : v1::Answer::ESTIMATING;
}

bool Senses::Estimate(const simulation::Tick& tick, std::span<const double> control, double lag) {
  estimation::Estimator& estimator = *estimator_;
  const double before = begins_[newest_];
  newest_ = (newest_ + 1) % kRememberedControls;
  std::ranges::copy(control, RowOf(controls_, newest_).begin());
  if (time_ && tick.time - *time_ <= longest_gap_) {
    begins_[newest_] = std::max(before, *time_ + lag);
    control = Advance(tick.time);
  } else {
    Restart(tick.time, time_ ? std::span(record_).first(start_.size()) : std::span(start_));
  }
  estimator.Correct(tick.time, tick.state, control);
  if (!estimator.IsFinite() || !AreNumbers(SpanOf(estimator.state), start_.size())) return false;

  auto place = std::ranges::copy(estimator.state, record_.begin()).out;
  const estimation::Linearisation& plant = estimator.plant();
  for (int i = 0; i < tick.state.size(); ++i) {
    const bool wraps = plant.plant().measurements[i].periodic;
    *place++ = wraps ? model::Unwrapped(tick.state[i], plant.readings[i]) : tick.state[i];
  }
  return true;
}

void Senses::Restart(double time, std::span<const double> guess) {
  estimator_->Begin(guess);
  begins_.setConstant(-model::kUnlimited);
  last_allowance_ = model::kUnlimited;
  settled_by_ = time + kLongestSettling;
}

std::span<const double> Senses::Advance(double until) {
  const auto older = [&](int age) { return (newest_ + kRememberedControls - age) % kRememberedControls; };
  double reached = *time_;
  int age = 0;
  while (age < kRememberedControls - 1 && begins_[older(age)] > reached) ++age;
  for (;; --age) {
    const double end = age > 0 ? std::min(begins_[older(age - 1)], until) : until;
    if (end > reached) estimator_->Predict(reached, end - reached, RowOf(controls_, older(age)));
    if (end == until) return RowOf(controls_, older(age));
    reached = end;
  }
}

bool Senses::Allow(simulation::Tick& tick) {
  tick.allowance = allowance_->Of(tick.time, estimator_->state, estimator_->covariance, RowOf(controls_, newest_),
                                  tick.delay + time_scale_);
  if (!std::isfinite(tick.allowance)) return false;
  const double before = std::exchange(last_allowance_, tick.allowance);
  const bool steady = tick.allowance <= margin_ || tick.allowance >= kSettled * before;
  if (steady && !estimator_->IsSurprised()) settled_by_ = tick.time;
  return tick.time >= settled_by_;
}

void Senses::Unwind() {
  for (const int i : periodic_) {
    record_[i] = model::Unwrapped(record_[i], start_[i]);
    if (estimator_) estimator_->state[i] = record_[i];
  }
}

bool Senses::AtStart() const {
  if (estimator_ && estimator_->IsSurprised()) return false;
  for (int i = 0; estimator_ && i < start_tolerance_.size(); ++i) {
    if (std::abs(record_[i] - start_[i]) + estimator_->Spread(i) > start_tolerance_[i]) return false;
  }
  return true;
}

void Senses::Describe(const execution::FeedbackTable& fallback, v1::Answer& answer) {
  answer.mutable_fallback()->mutable_periodic()->Assign(periodic_.begin(), periodic_.end());
  if (!estimator_) return;
  const Matrix& covariance = estimator_->covariance;
  answer.mutable_estimate()->Assign(estimator_->state.data(), estimator_->state.data() + start_.size());
  answer.mutable_covariance()->Assign(covariance.data(), covariance.data() + covariance.size());
  models_->Along(fallback, time_.value_or(0), SpanOf(estimator_->state), estimator_->plant());
  wire::CopyToWire(*models_, *answer.mutable_fallback()->mutable_observer());
}

void Senses::Reserve(v1::Answer& answer) const {
  answer.mutable_fallback()->mutable_periodic()->Reserve(static_cast<int>(periodic_.size()));
  if (!estimator_) return;
  answer.mutable_estimate()->Reserve(static_cast<int>(start_.size()));
  answer.mutable_covariance()->Reserve(static_cast<int>(estimator_->covariance.size()));
  v1::Observer& observer = *answer.mutable_fallback()->mutable_observer();
  wire::CopyToWire(*models_, observer);
  observer.mutable_models()->Reserve(static_cast<int>(models_->models.capacity()));
}

}  // namespace understudy::live

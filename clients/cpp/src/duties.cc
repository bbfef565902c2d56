#include "duties.h"

#include <algorithm>
#include <cmath>

#include "numbers.h"

namespace understudy::client {
namespace {

// In seconds.
constexpr double kBriefGap = 0.5;
constexpr double kIdleRestTime = 1;

// 0 unless both are finite.
double Between(double earlier, double later) { return std::isfinite(later - earlier) ? later - earlier : 0; }

bool AreRates(const google::protobuf::RepeatedField<double>& rates, size_t controls) {
  return rates.empty() || (static_cast<size_t>(rates.size()) == controls &&
                           std::all_of(rates.begin(), rates.end(), [](double rate) { return rate > 0; }));
}

}  // namespace

Duties::Duties(const v1::StreamOpened& opened, std::optional<double> first_delay)
    : states_(opened.states().size()),
      measurements_(opened.measurements().size()),
      period_(1 / opened.rate()),
      idle_control_(opened.idle_control().begin(), opened.idle_control().end()),
      first_delay_(first_delay),
      applied_(idle_control_) {
  for (const v1::Column& control : opened.controls()) {
    limits_.min.push_back(control.has_min() ? control.min() : -HUGE_VAL);
    limits_.max.push_back(control.has_max() ? control.max() : HUGE_VAL);
    limits_.rate.push_back(control.has_max_rate() ? control.max_rate() : HUGE_VAL);
  }
  gentle_ = limits_;
  TakeIdleControl();
}

void Duties::TakeIdleControl() {
  in_hand_.Clear();
  in_hand_.set_time(NAN);  // Until the first step.
  in_hand_.set_rest_time(kIdleRestTime);
  v1::FeedbackTable& table = *in_hand_.mutable_fallback();
  table.add_times(0);
  table.mutable_states()->Resize(static_cast<int>(states_), 0);
  Set(table.mutable_controls(), idle_control_);
  table.mutable_gains()->Resize(static_cast<int>(states_ * idle_control_.size()), 0);
}

void Duties::Stop() {
  if (arming_ != Arming::kArmed) return;
  arming_ = Arming::kStopping;
  stopped_at_.reset();
  first_wanted_ = sequence_ + 1;
}

void Duties::Arm() {
  if (arming_ == Arming::kArmed) return;
  arming_ = Arming::kArmed;
  armed_at_ = NAN;  // Until the next step.
}

void Duties::EndEpisode() {
  first_wanted_ = sequence_ + 1;
  latest_time_ = now_ = armed_at_ = applied_at_ = estimated_at_ = kNever;
  stopped_at_.reset();
  if (arming_ == Arming::kHolding) {
    in_hand_.set_time(kNever);
  } else {
    TakeIdleControl();
  }
}

uint64_t Duties::Begin(double time) {
  if (std::isfinite(time) && time > latest_time_) {
    now_ = latest_time_ = time;
  } else {
    now_ += period_;
  }
  if (std::isfinite(now_)) {
    if (std::isnan(in_hand_.time())) in_hand_.set_time(now_);
    if (std::isnan(armed_at_)) armed_at_ = now_;
  }
  fresh_ = false;
  newest_time_.reset();
  fault_ = v1::Answer::NO_FAULT;
  return ++sequence_;
}

bool Duties::IsUsable(const v1::Answer& answer, double age) const {
  return arming_ != Arming::kHolding && answer.sequence() >= first_wanted_ && answer.sequence() <= sequence_ &&
         std::isfinite(age) && age <= answer.expires() && std::isfinite(answer.rest_time()) &&
         IsFinite(answer.control(), idle_control_.size()) &&
         IsSound(answer.fallback(), states_, idle_control_.size()) &&
         AreRates(answer.fallback_rates(), idle_control_.size()) &&
         (measurements_ == 0 ||
          (HasObserver(answer.fallback(), measurements_) && IsFinite(answer.estimate(), states_) &&
           IsFinite(answer.covariance(), states_ * states_)));
}

void Duties::Take(v1::Answer& answer, double waited) {
  fault_ = answer.fault();
  newest_time_ = answer.time();
  if (!IsUsable(answer, now_ + waited - answer.time())) return;
  in_hand_.Swap(&answer);
  fresh_ = true;
  estimate_.state.assign(in_hand_.estimate().begin(), in_hand_.estimate().end());
  estimate_.covariance.assign(in_hand_.covariance().begin(), in_hand_.covariance().end());
  estimated_at_ = in_hand_.time();
  first_wanted_ = in_hand_.sequence() + 1;
  if (arming_ == Arming::kStopping && !stopped_at_) stopped_at_ = in_hand_.time() + in_hand_.rest_time();
}

void Duties::Finish(const std::vector<double>& state, double waited, Decision& decision) {
  if (const double age = now_ + waited - newest_time_.value_or(NAN); std::isfinite(age)) {
    ages_[noted_++ % ages_.size()] = std::max(age, 0.0);
  }
  const double age = now_ + waited - in_hand_.time();
  // An answer that came early in the step may have expired while the step waited for a newer one.
  if (fresh_ && age <= in_hand_.expires()) {
    decision.control.assign(in_hand_.control().begin(), in_hand_.control().end());
    decision.source = in_hand_.sequence() == sequence_ ? Decision::Source::kAnswer : Decision::Source::kEarlierAnswer;
    decision.answer = &in_hand_;
  } else {
    Evaluate(in_hand_.fallback(), limits_, age + kTimeRounding, StateFrom(state, age - waited), decision.control);
    gentle_.rate.assign(in_hand_.fallback_rates().begin(), in_hand_.fallback_rates().end());
    Slew(gentle_, applied_, Between(applied_at_, now_), period_, decision.control);
    decision.source = Decision::Source::kFallback;
    decision.answer = nullptr;
    if (age >= std::max(in_hand_.rest_time(), kBriefGap) && now_ - armed_at_ >= kBriefGap) arming_ = Arming::kHolding;
  }
  if (arming_ == Arming::kStopping && stopped_at_ && now_ >= *stopped_at_) arming_ = Arming::kHolding;
  Slew(limits_, applied_, Between(applied_at_, now_), period_, decision.control);
  applied_ = decision.control;
  applied_at_ = now_;
  decision.arming = arming_;
  decision.fault = fault_;
  decision.waited = waited;
}

const std::vector<double>& Duties::StateFrom(const std::vector<double>& sensed, double age) {
  // The idle control has no observer, and no feedback either.
  if (measurements_ == 0 || !in_hand_.fallback().has_observer()) return sensed;
  estimate_.Step(in_hand_.fallback(), age - kTimeRounding, Between(estimated_at_, now_), applied_, sensed);
  estimated_at_ = now_;
  return estimate_.state;
}

void Duties::NoteApplied(const std::vector<double>& control) {
  if (IsFinite(control, applied_.size())) applied_ = control;
}

double Duties::LinkDelay() const {
  if (!first_delay_ || noted_ == 0) return first_delay_.value_or(0);
  auto ages = ages_;
  const size_t count = std::min<uint64_t>(noted_, ages.size());
  const size_t quartile = 3 * count / 4;
  std::nth_element(ages.data(), ages.data() + quartile, ages.data() + count);
  return ages[quartile];
}

}  // namespace understudy::client

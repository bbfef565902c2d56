#include "live/intake.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/signals.h"

namespace understudy::live {
namespace {

using v1::Answer;

constexpr double kLargestNumber = 1e12;
constexpr double kLongestDelay = 1;   // Seconds.
constexpr double kPeriodsToMove = 2;  // A pause does not let a control with a max_rate jump.

bool IsNumber(double value) { return std::abs(value) <= kLargestNumber; }

}  // namespace

bool AreNumbers(std::span<const double> values, size_t count) {
  return values.size() == count && std::ranges::all_of(values, IsNumber);
}

Intake::Intake(const v1::StreamOpened& shape, OwnObstacles own)
    : states_(shape.states().size()),
      dimensions_(shape.dimensions()),
      measurements_(shape.measurements().size()),
      period_(1 / shape.rate()),
      own_(std::move(own)),
      last_(shape.controls().size()),
      input_(shape.controls().size()) {
  for (const v1::Column& control : shape.controls()) {
    controls_.push_back({.min = control.has_min() ? control.min() : -HUGE_VAL,
                         .max = control.has_max() ? control.max() : HUGE_VAL,
                         .max_rate = control.has_max_rate() ? control.max_rate() : HUGE_VAL});
  }
  obstacles_.reserve(simulation::kMaxObstacles);
}

Intake::Checked Intake::Check(const v1::Tick& message, std::span<const double> given) {
  const auto applied =
      message.applied().source() == v1::Applied::ANSWER ? std::span<const double>() : ControlOf(message.applied());
  std::ranges::copy(applied.empty() ? given : applied, last_.begin());
  interval_ = period_;
  if (const Answer::Fault fault = Rejection(message); fault != Answer::NO_FAULT) return {fault, true};
  if (times_) {
    const auto steps = static_cast<double>(sequence_ - times_->sequence);
    interval_ = std::min((message.time() - times_->last) / steps, kPeriodsToMove * period_);
  }
  times_ = {.first = times_ ? times_->first : message.time(), .last = message.time(), .sequence = sequence_};
  Checked checked;
  if (!message.sees_obstacles()) {
    own_.AddTo(obstacles_, message.time());
    if (!own_.AreAll(times_->first)) checked.fault = Answer::OBSTACLES_UNKNOWN;
  }
  checked.tick = {
      .time = message.time(), .state = Span(message.state()), .obstacles = obstacles_, .delay = message.delay()};
  checked.tick.applied = applied;
  return checked;
}

bool Intake::IsSensed(std::span<const double> values) const {
  if (measurements_ == 0) return AreNumbers(values, states_);
  return values.size() == measurements_ && std::ranges::any_of(values, IsNumber) &&
         std::ranges::all_of(values, [](double value) { return IsNumber(value) || std::isnan(value); });
}

Answer::Fault Intake::Rejection(const v1::Tick& message) {
  if (message.sequence() <= sequence_) return Answer::OUT_OF_ORDER;
  sequence_ = message.sequence();
  if (!IsNumber(message.time()) || !(message.delay() >= 0 && message.delay() <= kLongestDelay)) return Answer::BAD_TIME;
  if (times_ && message.time() <= times_->last) return Answer::STALE;
  if (!IsSensed(Span(message.state()))) return Answer::BAD_STATE;
  return ReadObstacles(message) ? Answer::NO_FAULT : Answer::BAD_OBSTACLES;
}

bool Intake::ReadObstacles(const v1::Tick& message) {
  obstacles_.clear();
  if (message.obstacles().size() > (message.sees_obstacles() && dimensions_ > 0 ? simulation::kMaxObstacles : 0)) {
    return false;
  }
  for (const v1::Obstacle& seen : message.obstacles()) {
    if (!AreNumbers(Span(seen.at()), dimensions_) || !IsNumber(seen.radius()) || seen.radius() < 0 ||
        !(seen.velocity().empty() || AreNumbers(Span(seen.velocity()), dimensions_))) {
      return false;
    }
    simulation::Obstacle& obstacle = obstacles_.emplace_back(simulation::Obstacle{.radius = seen.radius()});
    std::ranges::copy(seen.at(), obstacle.at.begin());
    std::ranges::copy(seen.velocity(), obstacle.velocity.begin());
  }
  return true;
}

void Intake::TakeInput(std::span<const double> input, Checked& checked) {
  if (input.empty()) return;
  if (!AreNumbers(input, input_.size())) return checked.Note(Answer::BAD_INPUT);
  for (int i = 0; i < input_.size(); ++i) input_[i] = Clip(i, input[i]);
  checked.tick.input = input_;
  if (!std::ranges::equal(input, input_)) checked.Note(Answer::INPUT_CLIPPED);
}

std::span<const double> Intake::ControlOf(const v1::Applied& applied) const {
  return AreNumbers(Span(applied.control()), input_.size()) ? Span(applied.control()) : std::span<const double>();
}

double Intake::Clip(int control, double value) const {
  const model::Signal& signal = controls_[control];
  return std::clamp(model::Slew(signal, value, last_[control], interval_), signal.min, signal.max);
}

bool Intake::CanReach(std::span<const double> controls, double seconds) const {
  for (size_t i = 0; i < controls.size(); ++i) {
    if (model::Slew(controls_[i], controls[i], last_[i], seconds) != controls[i]) return false;
  }
  return true;
}

bool Intake::HasRateLimits() const {
  return std::ranges::any_of(controls_, [](const model::Signal& control) { return std::isfinite(control.max_rate); });
}

}  // namespace understudy::live

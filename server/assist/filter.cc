#include "assist/filter.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace understudy::assist {
namespace {

using simulation::Authority;
using simulation::Reason;
using Effort = BackupSearch::Effort;

constexpr int kRememberedAnswers = 64;
constexpr double kPeriodsToMove = 2;  // A pause does not let a slewing control jump.
constexpr double kSlow = 2;           // Time scales in which a robot that creeps can stop.
constexpr double kNearestAuthority = 0.4;

// In margins.
constexpr double kNearestSlack = 0.5;
constexpr double kSlackInTraffic = 1;  // Where obstacles move, the next may come without warning.
constexpr double kLeastToBrake = 0.5;
constexpr double kLeastToLeave = 0.6;
constexpr double kUrgent = 0.25;
constexpr double kRoundOff = 1e-4;

}  // namespace

Filter::Filter(std::shared_ptr<const Safeguard> safeguard)
    : guard_(std::move(safeguard)),
      gauge_(guard_->world()),
      lookahead_(*guard_),
      search_(*guard_, lookahead_),
      nearest_(*guard_, lookahead_, search_),
      writer_(*guard_, lookahead_),
      answered_(lookahead_.NewMark()),
      held_(lookahead_.NewMark()),
      backup_{Vector::Zero(guard_->world().rest_control().size())},
      stop_(backup_),
      wanted_(backup_.push),
      control_(backup_.push),
      answers_(kRememberedAnswers, backup_.push.size()),
      answer_times_(kRememberedAnswers) {
  Reset();
}

void Filter::Reset() {
  backup_.duration = 0;
  accepted_ = holds_ = piloted_ = true;
  lookahead_.Reset();
  search_.Reset();
  answers_.rowwise() = guard_->world().rest_control().transpose();
  answer_times_.setConstant(-model::kUnlimited);
}

// The answer to a tick acts from that tick's time plus the delay, until the next one does.
void Filter::AwaitAnswer(const simulation::Tick& tick) {
  if (!tick.applied.empty()) {
    for (int i = 0; i < kRememberedAnswers; ++i) std::ranges::copy(tick.applied, RowOf(answers_, i).begin());
  }
  const auto older = [&](int age) { return (newest_ + kRememberedAnswers - age) % kRememberedAnswers; };
  const auto acts_from = [&](int age) { return std::max(answer_times_[older(age)] - tick.time + tick.delay, 0.0); };
  int age = 0;
  while (age < kRememberedAnswers - 1 && acts_from(age) > 1e-9) ++age;
  for (double reached = 0; age >= 0; --age) {
    const double until = age > 0 ? std::clamp(acts_from(age - 1), reached, tick.delay) : tick.delay;
    lookahead_.Hold(RowOf(answers_, older(age)), until - std::exchange(reached, until), answered_);
  }
}

void Filter::Slew(Vector& control, const Vector& rates) const {
  for (int j = 0; j < control.size(); ++j) {
    if (rates[j] == model::kUnlimited) continue;
    const double last = answers_(newest_, j);
    control[j] = std::clamp(control[j], last - (rates[j] * interval_), last + (rates[j] * interval_));
  }
}

void Filter::HoldAnswer(const Vector& control) {
  lookahead_.Copy(answered_, held_);
  lookahead_.Hold(SpanOf(control), guard_->hold, held_);
}

// With no escape to regain the margin by, a robot that noise has left just inside it could never move again. So half of
// it is enough for braking, and a little more for a slow input that comes no nearer than braking does.
bool Filter::Brake() {
  if (braking_) return braking_->certified;
  const bool certified = search_.Try(answered_, stop_);
  const double least = search_.least();
  const double margins = std::isfinite(search_.rest_time()) ? least / guard_->margin : 0;
  braking_ = Braking{.certified = certified || (margins >= kLeastToBrake && margins < 1), .least = least};
  braking_->slow = search_.rest_time() <= kSlow * guard_->time_scale;
  if (braking_->slow && margins >= kLeastToLeave && margins < 1) braking_->bar = least - (kRoundOff * guard_->margin);
  return braking_->certified;
}

bool Filter::Accepts() {
  HoldAnswer(wanted_);
  // Taking over is worth a full search; handing back can wait a few ticks for the right backup's turn.
  if (!brakes_) return search_.Find(held_, accepted_ ? Effort::kThorough : Effort::kGlance, backup_);
  if (search_.FirstPassing(held_, 1, stop_, {}) == 0) return true;
  return Brake() && std::isfinite(braking_->bar) &&
         search_.FirstPassing(held_, 1, stop_, {.anyhow = braking_->bar}) == 0;
}

// Comfort gives way only to a collision that is near, and getting nearer.
bool Filter::FindBackup(bool brake_only, double clearance) {
  if (brakes_ ? Brake() : search_.Find(answered_, Effort::kDesperate, backup_)) return true;
  const double least = brakes_ ? braking_->least : search_.least();
  urgent_ = !(least >= std::min(kUrgent * guard_->margin, clearance - (kUrgent / 2 * guard_->margin)));
  if (!urgent_ || (!brakes_ && guard_->gentle_rates == guard_->most_rates)) return false;
  lookahead_.LimitRates(guard_->most_rates);
  // Where the fallback can only brake, an escape certifies nothing.
  return !brake_only && search_.Find(answered_, Effort::kDesperate, backup_) && !brakes_;
}

void Filter::RunBackup() {
  lookahead_.Begin(answered_, std::array<const Backup*, 1>{&backup_}, /*authority=*/1);
  lookahead_.Control(SpanOf(control_));
  for (int j = 0; j < control_.size(); ++j) {
    const model::Signal& control = guard_->world().scene().plant.controls[j];
    // A state so wild that the model overflows must still get a number.
    control_[j] = std::isfinite(control_[j]) ? std::clamp(control_[j], control.min, control.max)
                                             : guard_->world().rest_control()[j];
  }
  Slew(control_, urgent_ ? guard_->most_rates : guard_->gentle_rates);
}

// A control that was merely certified would ride the very edge of what is safe, where any noise takes that away. So it
// must do with less authority, keep more than the margin or as much as the backup does, and unless the robot only
// creeps, have slack to spare.
bool Filter::ComeNearer(std::span<const simulation::Obstacle> obstacles) {
  const bool traffic = std::ranges::any_of(
      obstacles, [](const simulation::Obstacle& obstacle) { return obstacle.velocity != std::array<double, 3>{}; });
  const double slack = (traffic ? kSlackInTraffic : kNearestSlack) * guard_->margin;
  const double least = std::min(brakes_ ? braking_->least : search_.least(), kAmpleMargins * guard_->margin);
  const BackupSearch::Bar bar{.certified = least - (kRoundOff * guard_->margin),
                              .slack = brakes_ && braking_->slow ? 0 : slack,
                              .anyhow = brakes_ ? braking_->bar : model::kUnlimited,
                              .authority = kNearestAuthority};
  Slew(wanted_, guard_->gentle_rates);
  if (!nearest_.Find(answered_, backup_, bar, wanted_, control_)) return false;
  HoldAnswer(control_);
  return true;
}

simulation::Decision Filter::Decide(const simulation::Tick& tick) {
  const model::Scene& scene = guard_->world().scene();
  const double elapsed = tick.time - answer_times_[newest_];
  interval_ = std::isfinite(elapsed) ? std::clamp(elapsed, 0.0, kPeriodsToMove / scene.rate) : 1 / scene.rate;
  // A backup that is running gets shorter; one that is only held in reserve does not.
  if (!holds_) backup_.duration = std::max(0.0, backup_.duration - elapsed);
  // The dead-man input may be released at any moment, so no input may count on more than braking.
  brakes_ = tick.brake_only || scene.dead_man == model::DeadMan::kBrake;
  if (brakes_) backup_.duration = 0;
  braking_.reset();
  urgent_ = false;
  lookahead_.LimitRates(guard_->gentle_rates);
  const double sensed = lookahead_.See(tick, answered_);
  if (!tick.applied.empty()) {
    // A robot that has been braking by itself is handed back as gently as from the filter.
    std::ranges::copy(tick.applied, control_.begin());
    Slew(control_, guard_->gentle_rates);
    piloted_ = piloted_ && std::ranges::equal(control_, tick.applied);
  }
  AwaitAnswer(tick);
  simulation::Decision decision{.clearance = std::min(gauge_.Clearance(tick.time, tick.state, tick.obstacles), sensed),
                                .certified = true};

  std::ranges::copy(tick.input, wanted_.begin());
  if (!piloted_ && std::isfinite(scene.intervention.jerk)) Slew(wanted_, guard_->gentle_rates);
  holds_ = accepted_ = !tick.input.empty() && Accepts();
  piloted_ = accepted_ && std::ranges::equal(wanted_, tick.input);
  if (accepted_) {
    control_ = wanted_;
    decision.reason = piloted_ ? Reason::kSafe : Reason::kNearest;
  } else {
    decision.certified = FindBackup(tick.brake_only, decision.clearance - tick.allowance);
    RunBackup();
    holds_ = scene.intervention.nearest && !tick.input.empty() && decision.certified && !urgent_ &&
             ComeNearer(tick.obstacles);
    decision.reason = tick.input.empty() ? Reason::kNoInput : Reason::kUnsafe;
    if (holds_) decision.reason = Reason::kNearest;
    if (!decision.certified) decision.reason = Reason::kNoBackup;
  }
  if (!piloted_) decision.authority = Authority::kAutonomy;
  newest_ = (newest_ + 1) % kRememberedAnswers;
  answer_times_[newest_] = tick.time;
  answers_.row(newest_) = control_;
  decision.control = RowOf(answers_, newest_);
  return decision;
}

// A client cannot tell its fallback that the dead-man input has been released.
const Fallback& Filter::LastFallback() {
  const bool gentle = !urgent_ && std::isfinite(guard_->world().scene().intervention.jerk);
  const std::span<const double> rates(guard_->gentle_rates.data(), gentle ? control_.size() : 0);
  const Backup& backup = brakes_ ? stop_ : backup_;
  if (holds_)
    return writer_.Write(RowOf(answers_, newest_), held_, backup, accepted_ ? kCertifiedAuthority : kNearestAuthority,
                         rates);
  return writer_.Write({}, answered_, backup, kCertifiedAuthority, rates);
}

}  // namespace understudy::assist

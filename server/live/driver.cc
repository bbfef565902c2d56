#include "live/driver.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/stopwatch.h"
#include "execution/table_law.h"
#include "wire/execution.h"

namespace understudy::live {
namespace {

using simulation::Authority;
using simulation::Reason;

static_assert(static_cast<int>(Authority::kAutonomy) == v1::Answer::AUTONOMY &&
              static_cast<int>(Authority::kNobody) == v1::Answer::NOBODY);
static_assert(static_cast<int>(Reason::kNoInput) == v1::Answer::NO_INPUT &&
              static_cast<int>(Reason::kTooClose) == v1::Answer::TOO_CLOSE &&
              static_cast<int>(Reason::kNearest) == v1::Answer::NEAREST);
static_assert(static_cast<int>(execution::Phase::kRefused) == v1::Answer::NO_PLAN &&
              static_cast<int>(execution::Phase::kFinished) == v1::Answer::FINISHED);

// How much later than expected an answer may take effect. The filter allows for an input being held that much longer.
constexpr double kPeriodsOfGrace = 2;
// How many periods apart a plan's ticks may be before the answer says so. No real clock keeps exactly to one.
constexpr double kJitter = 1.5;
// Seconds for which a slow link counts as unsteady after a step without an answer.
constexpr double kUnsteadyFor = 1;
// For how long the filter keeps control on such a link, once it has had to take it.
constexpr double kSettlingPeriods = 25;
// Seconds a second by which a link's least delay is believed to grow.
constexpr double kFloorRise = 0.05;
constexpr double kLongestAppliedLag = 1;  // Seconds.

bool AreFinite(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

void Set(google::protobuf::RepeatedField<double>* field, std::span<const double> values) {
  field->Assign(values.begin(), values.end());
}

}  // namespace

Driver::Driver(Parts parts, Metrics& metrics)
    : parts_(std::move(parts)),
      metrics_(metrics),
      intake_(parts_.opened, parts_.own_obstacles),
      period_(1 / parts_.opened.rate()),
      given_(parts_.opened.idle_control().begin(), parts_.opened.idle_control().end()) {
  const int n = parts_.opened.states().size();
  const int m = parts_.opened.controls().size();
  const int rows = parts_.most_fallback_rows;
  idle_ = {.times = {0},
           .states = std::vector<double>(n),
           .controls = given_,
           .gains = std::vector<double>(static_cast<size_t>(m) * n)};
  fallback_.times.reserve(rows);
  fallback_.controls.reserve(static_cast<size_t>(rows) * m);
  reply_.mutable_answer()->mutable_control()->Reserve(m);
  reply_.mutable_answer()->mutable_fallback_rates()->Reserve(m);
  v1::FeedbackTable& table = *reply_.mutable_answer()->mutable_fallback();
  table.mutable_times()->Reserve(rows);
  table.mutable_states()->Reserve(rows * n);
  table.mutable_controls()->Reserve(rows * m);
  table.mutable_gains()->Reserve(rows * m * n);
  parts_.senses.Reserve(*reply_.mutable_answer());
  fallback_ = idle_;
  metrics_.streams().Increment();
}

const v1::DriveReply& Driver::Answer(const v1::Tick& message) {
  const Stopwatch stopwatch;
  v1::Answer& answer = *reply_.mutable_answer();
  answer.Clear();
  answer.set_sequence(message.sequence());
  answer.set_time(message.time());
  Intake::Checked checked = Receive(message);
  if (!checked.rejected) {
    if (parts_.follower) Follow(checked, answer);
    if (parts_.policy) FlyPolicy(checked, answer);
    answer.set_fault(checked.fault);
    answer.set_expires(message.delay() + kPeriodsOfGrace * period_);
    if (!(parts_.filter ? Arbitrate(checked, message.stop(), answer) : PassPlan(checked.tick, answer))) {
      checked = {.fault = v1::Answer::BAD_STATE, .rejected = true};
      Forget();
    }
  }
  if (checked.rejected) Reject(checked.fault, answer);
  std::ranges::copy(answer.control(), given_.begin());
  answer.set_decision_seconds(stopwatch.Seconds());

  const bool filtered = parts_.filter && !parts_.arbiter;
  metrics_.CountAnswer(answer, filtered);
  parts_.vitals->Note(message, answer, filtered);
  if (!checked.rejected) Record(message, checked.tick, &answer);
  return reply_;
}

void Driver::Skip(const v1::Tick& message) {
  const Intake::Checked checked = Receive(message);
  metrics_.CountSuperseded();
  if (!checked.rejected) Record(message, checked.tick, nullptr);
}

void Driver::Record(const v1::Tick& message, simulation::Tick tick, const v1::Answer* answer) {
  tick.state = parts_.senses.record();
  if (parts_.recorder) parts_.recorder->Add(message, tick, intake_.ControlOf(message.applied()), answer);
}

v1::EpisodeEnded Driver::EndEpisode(const v1::EndEpisode& end) {
  simulation::Tick last{.time = end.time(), .state = Span(end.state())};
  const bool sensed = intake_.IsSensed(last.state) && parts_.senses.Follows(last.time) &&
                      Sense(end.applied(), last) == v1::Answer::NO_FAULT;
  const std::span<const double> state = sensed ? parts_.senses.record() : std::span<const double>();
  parts_.senses.NewEpisode();
  intake_.NewEpisode();
  if (parts_.scanner) parts_.scanner->NewEpisode();
  Forget();
  // A control with a max_rate begins the next episode where this one left it.
  const std::span<const double> applied = intake_.ControlOf(end.applied());
  std::ranges::copy(applied, given_.begin());
  filter_overruled_ = intake_.HasRateLimits();
  if (parts_.follower) parts_.follower->Reset();
  in_step_at_.reset();
  floor_time_ = settling_until_ = unsteady_until_ = certified_until_ = -model::kUnlimited;
  followed_at_.reset();
  plan_given_up_ = false;
  fallback_ = idle_;
  v1::EpisodeEnded ended = parts_.recorder ? parts_.recorder->End(end, applied, state) : v1::EpisodeEnded();
  parts_.trial.reset();
  return ended;
}

Intake::Checked Driver::Receive(const v1::Tick& message) {
  if (message.missed_deadlines() > missed_deadlines_) {
    metrics_.CountMissed(message.missed_deadlines() - std::exchange(missed_deadlines_, message.missed_deadlines()));
  }
  // Without a filter, the rest of a plan that has begun is the only way to stop.
  if (message.stop() && (parts_.filter || !followed_at_)) plan_given_up_ = true;
  Intake::Checked checked = intake_.Check(message, given_);
  if (!checked.rejected) Interlock(message, checked);
  if (const auto fault = checked.rejected ? v1::Answer::NO_FAULT : Sense(message.applied(), checked.tick)) {
    return {.fault = fault, .rejected = true};
  }
  if (!checked.rejected) AllowForAnswersOnTheirWay(message, checked.tick);
  if (!checked.rejected && !parts_.follower && !parts_.policy) intake_.TakeInput(Span(message.input()), checked);
  return checked;
}

// Finds out whether the robot may be driven at all.
void Driver::Interlock(const v1::Tick& message, Intake::Checked& checked) {
  v1::Answer::Fault fault = message.has_scan() ? v1::Answer::BAD_SCAN : v1::Answer::NO_FAULT;
  if (parts_.scanner) {
    fault = parts_.scanner->Take(message);
    checked.tick.scan = &parts_.scanner->scan();
  }
  checked.Note(fault);
  unseeing_ = fault != v1::Answer::NO_FAULT;
  const bool released = message.dead_man() != v1::Tick::HELD &&
                        (message.dead_man() != v1::Tick::UNSTATED || parts_.dead_man != model::DeadMan::kNone);
  if (released) checked.Note(v1::Answer::DEAD_MAN_RELEASED);
  halted_ = unseeing_ || released;
  // The backup that was certified on the last good scan may run to its end.
  const bool may_finish = parts_.dead_man != model::DeadMan::kBrake && message.time() < certified_until_;
  checked.tick.brake_only = (released && parts_.dead_man != model::DeadMan::kEvade) || (unseeing_ && !may_finish);
  if (halted_ && followed_at_ && parts_.filter) plan_given_up_ = true;
}

v1::Answer::Fault Driver::Sense(const v1::Applied& applied, simulation::Tick& tick) {
  const std::span<const double> control = intake_.ControlOf(applied);
  const double lag = applied.lag() > 0 ? std::min(applied.lag(), kLongestAppliedLag) : 0;
  return parts_.senses.Take(tick, control.empty() ? given_ : control, lag);
}

// On a link slower than a period, a robot that reports its fallback may yet take up answers that are on their way.
void Driver::AllowForAnswersOnTheirWay(const v1::Tick& message, simulation::Tick& tick) {
  const bool fell_back = message.applied().source() == v1::Applied::FALLBACK;
  if (!fell_back || !in_step_at_) in_step_at_ = tick.time;
  // After a stall the stated delay is too long. An answer would then act early, and its input for longer than was
  // checked.
  delay_floor_ = std::min(tick.delay, delay_floor_ + kFloorRise * (tick.time - std::exchange(floor_time_, tick.time)));
  out_of_step_ = tick.delay - delay_floor_ > kPeriodsOfGrace * period_;
  if (!fell_back || tick.delay <= period_) return;
  unsteady_until_ = tick.time + kUnsteadyFor;
  // Jitter leaves many a step without an answer. The fallback then only continues the last one, and the next will act.
  // After longer, nobody knows which will. They all lead to rest only if none carries an input.
  if (tick.time - *in_step_at_ > kPeriodsOfGrace * period_ * kRounding) {
    out_of_step_ = true;
  } else {
    tick.applied = {};
  }
}

void Driver::Follow(Intake::Checked& checked, v1::Answer& answer) {
  // A plan must not begin while the filter cannot let it run.
  if (plan_given_up_ || (checked.fault == v1::Answer::OBSTACLES_UNKNOWN && !parts_.unassisted)) return;
  if (halted_ && !followed_at_) return;
  const double time = checked.tick.time;
  if (checked.tick.delay > parts_.longest_period * kRounding ||
      time - followed_at_.value_or(time) > parts_.longest_period * kJitter) {
    checked.Note(v1::Answer::TOO_SLOW);
    if (!followed_at_) return;
  }
  if (!followed_at_) {
    parts_.senses.Unwind();
    if (!parts_.senses.AtStart() || !intake_.CanReach(parts_.first_control, parts_.longest_period * kRounding)) {
      return checked.Note(v1::Answer::NOT_AT_START);
    }
  }
  const execution::Command command = parts_.follower->Follow(time, checked.tick.state);
  answer.set_phase(static_cast<v1::Answer::Phase>(command.phase));
  if (command.phase == execution::Phase::kRefused) return checked.Note(v1::Answer::NOT_AT_START);
  followed_at_ = time;
  if (command.stray_state >= 0) checked.Note(v1::Answer::OFF_PLAN);
  // A plan was verified with its commands held to their max_rate, so that is no fault.
  const v1::Answer::Fault fault = checked.fault;
  intake_.TakeInput(command.control, checked);
  if (checked.fault == v1::Answer::INPUT_CLIPPED) checked.fault = fault;
}

// No demonstration went beyond the goal, so there the policy lets go, and the filter brings the robot to rest.
void Driver::FlyPolicy(Intake::Checked& checked, v1::Answer& answer) {
  const bool arrived = parts_.policy->HasArrived(checked.tick);
  answer.set_phase(arrived ? v1::Answer::FINISHED : v1::Answer::MOVING);
  if (!arrived) intake_.TakeInput(parts_.policy->Fly(checked.tick), checked);
}

bool Driver::Arbitrate(const Intake::Checked& checked, bool stop, v1::Answer& answer) {
  const bool blind = checked.fault == v1::Answer::OBSTACLES_UNKNOWN;
  simulation::Tick tick = checked.tick;
  tick.delay = std::max(tick.delay, parts_.least_delay);
  if (stop || halted_ || (blind && !parts_.unassisted) ||
      ((out_of_step_ || tick.time < settling_until_) && !parts_.arbiter))
    tick.input = {};
  const auto decide = [&](simulation::Arbiter& arbiter, bool overruled, std::span<const double> input) {
    simulation::Tick own = tick;
    own.input = input;
    if (overruled && own.applied.empty()) own.applied = given_;
    return arbiter.Decide(own);
  };

  simulation::Decision decision;
  if (parts_.arbiter && !tick.input.empty()) {
    decision = decide(*parts_.arbiter, std::exchange(arbiter_overruled_, false), tick.input);
    if (!AreFinite(decision.control)) return false;
    const simulation::Decision filtered = decide(*parts_.filter, filter_overruled_, decision.control);
    filter_overruled_ = filtered.authority != Authority::kHuman;
    decision.clearance = filtered.clearance;  // Only the filter sees scans.
  } else {
    decision = decide(*parts_.filter, std::exchange(filter_overruled_, false), tick.input);
    arbiter_overruled_ = true;
  }
  answer.set_authority(static_cast<v1::Answer::Authority>(decision.authority));
  answer.set_reason(static_cast<v1::Answer::Reason>(decision.reason));
  answer.set_clearance(unseeing_ ? NAN : decision.clearance);
  answer.set_certified(decision.certified && !parts_.arbiter && !blind && !unseeing_);
  Set(answer.mutable_control(), decision.control);  // Before the filter is called again.
  const assist::Filter::Fallback& fallback = parts_.filter->LastFallback();
  if (!Finish(fallback.table, fallback.rest_time, answer)) return false;
  Set(answer.mutable_fallback_rates(), fallback.rates);
  // Handing back at the very edge of what is safe would add one mistaken prediction to another.
  if (tick.time < unsteady_until_ &&
      (decision.reason == Reason::kUnsafe || parts_.filter->came_nearer() || !decision.certified)) {
    settling_until_ = tick.time + kSettlingPeriods * period_;
  }
  if (decision.certified && !unseeing_) certified_until_ = tick.time + fallback.rest_time;
  // On a slow, unsteady link the filter may only have mistaken what the robot is running. A certified fallback, which
  // the robot steers by its true state, is then better than a desperate one from a guess.
  if (!decision.certified && !parts_.arbiter && !tick.brake_only &&
      tick.time < std::min(unsteady_until_, certified_until_)) {
    answer.clear_fallback();
  }
  return true;
}

bool Driver::PassPlan(const simulation::Tick& tick, v1::Answer& answer) {
  answer.set_clearance(NAN);
  if (answer.phase() == v1::Answer::NO_PLAN) {
    answer.set_authority(v1::Answer::AUTONOMY);
    answer.set_reason(v1::Answer::NO_INPUT);
    Set(answer.mutable_control(), idle_.controls);
    return Finish(idle_, 0, answer);
  }
  Set(answer.mutable_control(), tick.input);
  const execution::Follower::Fallback& fallback = parts_.follower->LastFallback();
  return Finish(fallback.table, fallback.rest_time, answer);
}

bool Driver::Finish(const execution::FeedbackTable& fallback, double rest_time, v1::Answer& answer) {
  if (answer.control().size() != given_.size() || !AreFinite(Span(answer.control())) || fallback.times.empty() ||
      !AreFinite(fallback.times) || !AreFinite(fallback.states) || !AreFinite(fallback.controls) ||
      !AreFinite(fallback.gains) || !std::isfinite(rest_time)) {
    return false;
  }
  for (int i = 0; i < given_.size(); ++i) answer.set_control(i, intake_.Clip(i, answer.control(i)));
  wire::CopyToWire(fallback, *answer.mutable_fallback());
  parts_.senses.Describe(fallback, answer);
  answer.set_rest_time(rest_time);
  fallback_.times = fallback.times;
  fallback_.controls = fallback.controls;
  rejected_ = 0;
  return true;
}

// Nothing in the tick can be trusted, not even its time, so the fallback moves on by one period and has no feedback.
void Driver::Reject(v1::Answer::Fault fault, v1::Answer& answer) {
  const size_t row = execution::RowAt(fallback_, static_cast<double>(++rejected_) * period_);
  answer.clear_control();
  for (int i = 0; i < given_.size(); ++i) {
    answer.add_control(intake_.Clip(i, fallback_.controls[row * given_.size() + i]));
  }
  answer.set_authority(v1::Answer::AUTONOMY);
  answer.set_reason(v1::Answer::REJECTED);
  answer.set_fault(fault);
  answer.set_clearance(NAN);
  answer.set_certified(false);
  filter_overruled_ = arbiter_overruled_ = true;
}

void Driver::Forget() {
  if (parts_.filter) parts_.filter->Reset();
  if (parts_.arbiter) parts_.arbiter->Reset();
  filter_overruled_ = arbiter_overruled_ = false;
}

}  // namespace understudy::live

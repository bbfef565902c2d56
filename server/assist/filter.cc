#include "assist/filter.h"

#include <algorithm>
#include <utility>

namespace understudy::assist {
namespace {

using simulation::Authority;
using simulation::Reason;
using Effort = BackupSearch::Effort;

constexpr int kRememberedAnswers = 64;

}  // namespace

Filter::Filter(std::shared_ptr<const Safeguard> safeguard)
    : guard_(std::move(safeguard)),
      gauge_(guard_->world()),
      lookahead_(*guard_),
      search_(*guard_, lookahead_),
      writer_(*guard_, lookahead_),
      answered_(lookahead_.NewMark()),
      held_(lookahead_.NewMark()),
      backup_{Vector::Zero(guard_->world().rest_control().size())},
      answers_(kRememberedAnswers, backup_.push.size()),
      answer_times_(kRememberedAnswers) {
  Reset();
}

void Filter::Reset() {
  backup_.duration = 0;
  accepted_ = true;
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

bool Filter::Accepts(std::span<const double> input) {
  std::copy_n(answered_.row(), held_.slots() * lookahead_.lanes(), held_.row());
  lookahead_.Hold(input, guard_->hold, held_);
  // Taking over is worth a full search; handing back can wait a few ticks for the right backup's turn.
  return search_.Find(held_, accepted_ ? Effort::kThorough : Effort::kGlance, backup_);
}

simulation::Decision Filter::Decide(const simulation::Tick& tick) {
  // A backup that is running gets shorter; one that is only held in reserve does not.
  if (!accepted_) backup_.duration = std::max(0.0, backup_.duration - (tick.time - answer_times_[newest_]));
  lookahead_.See(tick, answered_);
  AwaitAnswer(tick);
  newest_ = (newest_ + 1) % kRememberedAnswers;
  answer_times_[newest_] = tick.time;
  const std::span<double> answer = RowOf(answers_, newest_);
  simulation::Decision decision{.control = answer,
                                .clearance = gauge_.Clearance(tick.time, tick.state, tick.obstacles)};

  accepted_ = !tick.input.empty() && Accepts(tick.input);
  if (accepted_) {
    std::ranges::copy(tick.input, answer.begin());
    decision.reason = Reason::kSafe;
    decision.certified = true;
    return decision;
  }
  decision.authority = Authority::kAutonomy;
  decision.certified = search_.Find(answered_, Effort::kDesperate, backup_);
  decision.reason = tick.input.empty() ? Reason::kNoInput : Reason::kUnsafe;
  if (!decision.certified) decision.reason = Reason::kNoBackup;
  lookahead_.Begin(answered_, std::array<const Backup*, 1>{&backup_}, /*authority=*/1);
  lookahead_.Control(answer);
  for (size_t j = 0; j < answer.size(); ++j) {
    const model::Signal& control = guard_->world().scene().plant.controls[j];
    // A state so wild that the model overflows must still get a number.
    answer[j] = std::isfinite(answer[j]) ? std::clamp(answer[j], control.min, control.max)
                                         : guard_->world().rest_control()[static_cast<Eigen::Index>(j)];
  }
  return decision;
}

const Fallback& Filter::LastFallback() {
  if (accepted_) return writer_.Write(RowOf(answers_, newest_), held_, backup_);
  return writer_.Write({}, answered_, backup_);
}

}  // namespace understudy::assist

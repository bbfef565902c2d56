#include "execution/tracker.h"

#include <algorithm>
#include <utility>

#include "execution/table_law.h"

namespace understudy::execution {

// The fallback begins at its full size, so that it never has to grow.
Tracker::Tracker(std::shared_ptr<const ExecutablePlan> plan)
    : plan_(std::move(plan)), control_(plan_->control_min.size()), fallback_{.table = plan_->fallback} {}

Command Tracker::Follow(double time, std::span<const double> state) {
  const ExecutablePlan& plan = *plan_;
  if (!began_) {
    if (const int stray = StrayState(plan.table, 0, state, plan.start_tolerance); stray >= 0)
      return {.stray_state = stray};
    began_ = time;
  }
  elapsed_ = time - *began_;
  const size_t row = RowAt(plan.table, elapsed_);
  ApplyTable(plan.table, elapsed_, state, plan.control_min, plan.control_max, control_);
  Phase phase = elapsed_ + kTimeSlack < plan.impact_time ? Phase::kMoving : Phase::kStopping;
  if (row + 1 == plan.table.times.size()) phase = Phase::kFinished;
  return {.phase = phase,
          .control = control_,
          .stray_state = StrayState(plan.table, elapsed_, state, plan.tracking_tolerance)};
}

const Follower::Fallback& Tracker::LastFallback() {
  const FeedbackTable& whole = plan_->fallback;
  const size_t rows = whole.times.size();
  const size_t first = began_ ? RowAt(whole, elapsed_) : rows;
  for (const auto array :
       {&FeedbackTable::times, &FeedbackTable::states, &FeedbackTable::controls, &FeedbackTable::gains}) {
    const std::span rest = std::span(whole.*array).subspan((whole.*array).size() / rows * first);
    (fallback_.table.*array).assign(rest.begin(), rest.end());
  }
  for (size_t i = 0; began_ && i < plan_->start_tolerance.size(); ++i) {
    fallback_.table.states[i] = Reference(whole, first, elapsed_, i);
  }
  for (double& time : fallback_.table.times) time = std::max(0.0, time - elapsed_);
  fallback_.rest_time = began_ ? fallback_.table.times.back() : 0;
  return fallback_;
}

std::unique_ptr<Follower> MakeTracker(std::shared_ptr<const ExecutablePlan> plan) {
  return std::make_unique<Tracker>(std::move(plan));
}

}  // namespace understudy::execution

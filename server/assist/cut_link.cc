#include "assist/cut_link.h"

#include <algorithm>

#include "execution/table_law.h"

namespace understudy::assist {

CutLink::CutLink(const simulation::World& world, Filter& filter)
    : filter_(filter), period_(1 / world.scene().rate), wanted_(world.rest_control().size()) {
  for (const model::Signal& control : world.scene().plant.controls) {
    min_.push_back(control.min);
    max_.push_back(control.max);
  }
}

void CutLink::Reset() {
  filter_.Reset();
  cut_at_.reset();
}

simulation::Decision CutLink::Decide(const simulation::Tick& tick) {
  if (cut_at_) {
    // The simulator delays this control too, so it takes the row of the time at which it will act.
    execution::ApplyTable(table_, tick.time + tick.delay - *cut_at_, tick.state, min_, max_, wanted_);
    for (size_t j = 0; j < wanted_.size(); ++j) {
      const double most = rates_.empty() ? model::kUnlimited : rates_[j] * period_;
      control_[j] = std::clamp(wanted_[j], control_[j] - most, control_[j] + most);
    }
    return {.control = control_, .authority = simulation::Authority::kAutonomy, .reason = simulation::Reason::kNoInput};
  }
  const simulation::Decision decision = filter_.Decide(tick);
  if (tick.time < from_ || !decision.certified) return decision;
  cut_at_ = tick.time;
  control_.assign(decision.control.begin(), decision.control.end());
  const Fallback& fallback = filter_.LastFallback();
  table_ = fallback.table;
  rest_time_ = fallback.rest_time;
  rates_.assign(fallback.rates.begin(), fallback.rates.end());
  return decision;
}

}  // namespace understudy::assist

// The filter as a robot has it whose link breaks: from then on, the last fallback runs alone.
#pragma once

#include <optional>
#include <vector>

#include "assist/filter.h"

namespace understudy::assist {

// For simulations, and so it may allocate.
class CutLink final : public simulation::Arbiter {
 public:
  // Both must outlive it.
  CutLink(const simulation::World& world, Filter& filter);

  // The link breaks after the first certified tick from this time on, in each episode.
  void CutFrom(double time) { from_ = time; }
  simulation::Decision Decide(const simulation::Tick& tick) override;
  void Reset() override;

  const std::optional<double>& cut_at() const { return cut_at_; }
  double rest_time() const { return rest_time_; }  // After the cut.

 private:
  Filter& filter_;
  double period_;
  std::vector<double> min_;
  std::vector<double> max_;
  double from_ = 0;
  std::optional<double> cut_at_;
  execution::FeedbackTable table_;
  double rest_time_ = 0;
  std::vector<double> rates_;
  std::vector<double> wanted_;
  std::vector<double> control_;
};

}  // namespace understudy::assist

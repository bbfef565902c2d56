// Plans for controls that have a max_rate, by solving an equivalent task that has none.
//
// There, each such control's last value p is a further state, with the control's limits, and its rate v is the control,
// limited to the max_rate. The plant feels u = p + v dt for the whole step, after which p is u. So the rate is a bound
// that every iterate keeps exactly.
#pragma once

#include <vector>

#include "model/task.h"
#include "planning/guess.h"
#include "planning/plan.h"
#include "planning/problem.h"

namespace understudy::planning {

// The equivalent task, or a copy if no control has a max_rate. Its last parameter is then dt.
model::Task WithRatesAsControls(const model::Task& task);

// Carries problems to that task, and plans back.
class RateLimits {
 public:
  explicit RateLimits(const model::Task& task);

  // A guess that moves too fast is slowed.
  Problem Lift(const Problem& problem);
  // A plan's feedback has no memory, so the gains on p become gains on x, as if x's error had always been the same.
  void Lower(const Problem& lifted, Plan& plan) const;

 private:
  std::vector<model::Signal> controls_;
  std::vector<int> limited_;  // The controls that have a max_rate.
  Guesser guesser_;
};

}  // namespace understudy::planning

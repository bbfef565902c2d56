// The outer loop of the augmented Lagrangian: how stiff each constraint's penalty is, and whether they are met.
#pragma once

#include <span>
#include <vector>

namespace understudy::planning {

class Penalties {
 public:
  // The largest breach, in a constraint's own unit, that counts as none.
  static constexpr double kFeasible = 1e-7;

  // `earlier` is empty, or the values that a similar problem ended with.
  Penalties(int constraints, std::span<const double> earlier);

  const std::vector<double>& values() const { return values_; }

  // Takes note of a new trajectory: each constraint's largest residual and magnitude, and the cost's scale a step.
  void Observe(std::span<const double> residuals, std::span<const double> magnitudes, double step_scale);
  // Call after each update of the multipliers.
  void Tighten();

  bool updated() const { return !residuals_at_update_.empty(); }
  bool satisfied() const;
  // Whether ever stiffer penalties have long stopped helping.
  bool hopeless() const;
  // Roughly what the breaches cost. There is no point in minimising much more finely before an update.
  double BreachCost() const;

 private:
  std::vector<double> values_;
  std::vector<double> units_;  // The magnitudes on the first trajectory.
  std::vector<double> residuals_;
  std::vector<double> residuals_at_update_;  // Empty before the first.
  int futile_updates_ = 0;
};

}  // namespace understudy::planning

// The decisions of one iLQG solve: which step to take, how much to regularise, when to use second derivatives, when
// to tighten the constraints and when to stop. It sees only numbers that the passes report, so its course is the same
// whichever lanes do the work.
#pragma once

#include <span>
#include <vector>

#include "base/matrix.h"
#include "planning/penalties.h"
#include "planning/plan.h"
#include "planning/problem.h"

namespace understudy::planning {

struct RolloutResult {
  bool finite = false;
  double surcharge = 0;               // What noise and constraints add to the cost.
  double movement = 0;                // As BackwardResult's, of the controls' whole change.
  std::span<const double> terms;      // Before weighting.
  std::span<const double> residuals;  // For each constraint, the largest over the nodes.
  std::span<const double> magnitudes;
};

// A step of size a is predicted to change the cost by a * slope + a^2 * curvature / 2.
struct BackwardResult {
  bool sound = false;  // Whether every box QP was convex and was solved.
  double slope = 0;
  double curvature = 0;
  double surcharge = 0;
  double movement = 0;  // The sum of the squared feedforward steps, each as a share of its control's range.
};

class Search {
 public:
  enum class Need : uint8_t { kRollout, kBackward, kMultipliers, kNothing };

  // With `guided`, the first trajectory is not a roll-out but a guide, which the first step leaves for a real one.
  Search(const PlanOptions& options, const Problem& problem, int steps, int constraints, bool noisy, bool guided);

  Need need() const { return need_; }

  // What the next pass should use.
  bool open_loop() const { return open_loop_; }
  bool guided() const { return guided_; }
  double StepSize(int trials_ahead) const;
  double regularisation() const { return damping_ * scale_ / steps_; }
  double negligible() const;
  double second_order() const { return 1 - doubt_; }
  const std::vector<double>& penalties() const { return penalties_.values(); }

  // Judges the roll-out at StepSize(0), and returns whether it becomes the trajectory.
  bool Judge(const RolloutResult& rollout);
  void Judge(const BackwardResult& backward);
  void MultipliersUpdated();
  // Stops as soon as there is a trajectory to return.
  void RunOutOfTime();

  // Whether the last backward pass left gains that can be used.
  bool has_gains() const { return has_gains_; }
  // Fills in the cost, the terms, the history and why it stopped.
  void Report(Plan& plan);

 private:
  double Predicted(double step) const;
  bool StepIsUndamped() const;
  bool IsSettled(double gain, double tolerance) const;
  bool Swings() const;
  double Tolerance() const;
  void Adopt(const RolloutResult& rollout);
  bool LeaveGuide(const RolloutResult& rollout, double merit);
  void Begin(const RolloutResult& rollout, bool finite);
  void Reject();
  void Adapt(double step, double gain, double agreement);
  void EndIteration(double step);
  void Settle(bool fully);
  void Finish(Stop stop);
  void DampenFor(double step);
  void DoubtSecondOrder();

  const PlanOptions& options_;
  const Problem& problem_;
  int steps_;
  bool noisy_;
  bool open_loop_ = true;
  bool guided_;
  double best_merit_;  // Of the steps from the guide so far.
  int best_halvings_ = 0;
  Need need_ = Need::kRollout;
  Stop stop_ = Stop::kStalled;
  std::vector<Iteration> history_;

  // The trajectory.
  Vector terms_;
  double cost_ = 0;
  double scale_ = 1;  // The sum of the weighted terms' magnitudes.

  // The step from it.
  BackwardResult backward_;
  bool has_gains_ = false;
  int halvings_ = 0;
  size_t last_progress_ = 0;
  // What the regularisation charges for moving a control by its range at every step, as a share of the scale.
  double damping_;
  double last_gain_ = 0;  // As a share of the scale.
  // The Hessian is this share Gauss-Newton and the rest exact. A blend follows negative curvature where the exact
  // Hessian alone would be indefinite and Gauss-Newton would crawl.
  double doubt_ = 1;
  int second_order_wait_ = 0;
  int second_order_failures_ = 0;

  Penalties penalties_;
};

}  // namespace understudy::planning

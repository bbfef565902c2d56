// How likely the demonstrations are under an estimate, and how that changes with the weights and the starts.
#pragma once

#include <memory>
#include <vector>

#include "learning/coordinates.h"
#include "learning/whitener.h"

namespace understudy::learning {

// Half the misfit, to second order in the weights' coordinates, with each start fitted along the way.
struct LocalModel {
  // The best change of one demonstration's start, for a change of the weights' coordinates.
  Vector StartStep(size_t demonstration, const Vector& step) const;

  Matrix hessian;
  Matrix gradients;                     // One row a demonstration; they add up.
  double start_gain = 0;                // By how much fitting the starts alone would lower the misfit.
  std::vector<Matrix> start_responses;  // The start's step and its slopes by the weights' coordinates, negated.
};

// Where disturbances may come from, besides the plant's own noise.
enum class Disturbance : uint8_t { kNone, kPush, kMotor };

class Likelihood {
 public:
  Likelihood(const Lesson& lesson, const std::shared_ptr<const symbolic::Program>& whitener);

  // Linearises the model of variability about the estimate's plans. Misfits and Expand hold it fixed.
  void Linearise(const Estimate& estimate);
  // The same, and fits it to what the plans leave unexplained. Returns minus twice the log-likelihood.
  double Calibrate(const Estimate& estimate, Disturbance disturbance);
  void set_variability(const Variability& variability) { variability_ = variability; }
  const Variability& variability() const { return variability_; }

  // For each demonstration, the sum of its squared whitened differences; infinite if its plan is not finite.
  Vector Misfits(const Estimate& estimate);

  // By planning again with each weight, and each state of the start, changed in turn.
  LocalModel Expand(const Estimate& estimate, const Coordinates& coordinates, double step,
                    const planning::PlanOptions& options);

 private:
  void Load(const Estimate& estimate);
  std::vector<symbolic::LaneArray> Columns(Whitener& group, const Estimate& estimate, const Coordinates& coordinates,
                                           double step, const planning::PlanOptions& options);
  void TryOtherFeedback(std::span<double* const> disturbances, double& best, const std::function<double()>& deviance);
  double FitVariability(std::span<double* const> disturbances);

  const Lesson& lesson_;
  Vector state_spreads_;
  Vector channel_spreads_;
  std::vector<Whitener> groups_;
  Variability variability_;
};

}  // namespace understudy::learning

// How a demonstration may differ from its plan (x*, u*, K) by chance:
//
//   u_k = clip(u*_k + feedback * K_k (x_k - x*_k)) + motor * range(u) w,        x_0 = x*_0,
//   x_{k+1} = step(x_k, u_k) + push * spread(x) w' + own * noise(x_k, u_k) w'',
//   measured_k = channels(x_k) + sensor * v,
//
// with every w and v white. An extended Kalman filter predicts each sample from the earlier ones. Under the right plan
// its errors, each over its standard deviation, are independent with unit variance, so least squares on them is
// maximum likelihood. Without disturbances that is an ordinary fit of the trajectories.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <span>
#include <vector>

#include "learning/estimate.h"
#include "symbolic/compiler.h"

namespace understudy::learning {

struct Variability {
  bool disturbed() const { return motor > 0 || push > 0 || own > 0; }

  bool feedback = true;  // Whether the demonstrator corrects errors as the plan would.
  double motor = 0;      // Noise on the commands.
  double push = 0;       // Noise on the states that the commands drive directly.
  double own = 0;        // The plant's own noise.
  Vector sensors;        // For each channel.
};

absl::StatusOr<std::shared_ptr<const symbolic::Program>> CompileWhitener(const model::Task& task,
                                                                         std::span<const Channel> channels,
                                                                         symbolic::Compiler& compiler);

// For demonstrations of one length, at most one in each SIMD lane.
class Whitener {
 public:
  // `spreads` is how far each state ranges.
  Whitener(std::shared_ptr<const symbolic::Program> program, const Demonstrations& demonstrations,
           std::vector<size_t> members, Vector spreads);

  const std::vector<size_t>& members() const { return members_; }

  // Takes up a problem and its plan for a member.
  void Load(int lane, const planning::Problem& problem, const planning::Plan& plan);
  // Apart, so that plans can be compared under the same feedback: gains jump when a control reaches a limit.
  void LoadFeedback(int lane, const planning::Plan& plan);

  // Linearises about the plans that are loaded.
  void Linearise(const Variability& variability);
  // Sets the filter's gains for that linearisation, and returns the log-determinant of the measurements' covariance.
  double Tune(const Variability& variability);

  // The scaled errors of prediction under the plans that are loaded, with the gains as they were last set.
  symbolic::LaneArray Errors() const;
  // Changes `errors` into their difference from `base`, over the step in each lane.
  void Difference(const symbolic::LaneArray& errors, const symbolic::LaneArray& base, const Vector& steps) const;
  // The sum of products in each lane.
  Vector Dot(const symbolic::LaneArray& a, const symbolic::LaneArray& b) const;

 private:
  std::shared_ptr<const symbolic::Program> program_;
  std::vector<size_t> members_;
  Vector spreads_;
  int steps_;
  int channels_;
  symbolic::LaneArray constants_;
  symbolic::LaneArray nodes_;
  symbolic::LaneArray samples_;
  symbolic::LaneArray models_;
  symbolic::LaneArray corrections_;
  symbolic::LaneArray settings_;
  Vector counts_;  // Of the samples of each channel, after the first node.
};

}  // namespace understudy::learning

// The passes of iLQG over the horizon, on one problem in each SIMD lane. Makes no decisions.
#pragma once

#include <array>
#include <memory>
#include <span>

#include "planning/kernels.h"
#include "planning/plan.h"
#include "planning/problem.h"
#include "symbolic/program.h"

namespace understudy::planning {

class Passes {
 public:
  Passes(std::shared_ptr<const symbolic::Program> program, const model::Task& task);

  int lanes() const { return program_->lanes(); }
  int constraints() const { return stages_.slots() - 1; }

  // Gives a lane a new problem, with `controls` to roll out.
  void Load(int lane, const Problem& problem, const Matrix& controls);
  // Gives it states to keep to as well, from the second node on.
  void LoadGuide(int lane, const Matrix& states);
  // Gives a lane another's problem; a Commit must then bring it the trajectory.
  void Share(int from, int to);
  // Copies out the states and controls, the gains or zeros in their place, and any multipliers that go with the
  // plan's penalties.
  void Unload(int lane, bool with_gains, Plan& plan) const;
  void LoadGains(int lane, const Matrix& gains);

  // The passes read `settings`, and leave their results in `sums` and `totals`.
  // A guided lane is put back on its states after each step, and the drift from them is noted.
  void RollOut(std::span<const int> guided_lanes = {});
  void Commit();
  // Works on the lanes whose kSound total is set, and clears it where it fails.
  // If they all hold the problem that is in `lone_lane`, the lanes share out its steps; otherwise that is -1.
  void Backward(bool any_second_order, std::span<const int> guided_lanes, int lone_lane);
  // Leaves in the kSurcharge total what the noise adds to the cost under the gains that are loaded.
  void PriceNoise();
  void UpdateMultipliers();

  const symbolic::LaneArray& settings() const { return settings_; }
  const symbolic::LaneArray& sums() const { return sums_; }
  const symbolic::LaneArray& totals() const { return totals_; }

 private:
  const symbolic::Kernel& kernel(Step step) const { return program_->kernel(static_cast<size_t>(step)); }
  symbolic::LaneArray ArrayFor(Step step, int buffer, int rows = 1) const;
  void BeginBackward();
  void AllowForDrift(int step, int lane);
  void Linearise(int step);
  void LineariseAhead(int step, int lane);
  void Expand(int step, bool second_order);

  std::shared_ptr<const symbolic::Program> program_;
  int steps_;
  int n_;
  int m_;
  symbolic::LaneArray constants_;
  symbolic::LaneArray settings_;
  symbolic::LaneArray sums_;
  symbolic::LaneArray totals_;
  symbolic::LaneArray stages_;
  symbolic::LaneArray nodes_;
  symbolic::LaneArray candidates_;
  symbolic::LaneArray policies_;
  symbolic::LaneArray local_model_;
  symbolic::LaneArray value_;
  symbolic::LaneArray expansion_;
  symbolic::LaneArray working_set_;
  symbolic::LaneArray face_;
  symbolic::LaneArray drifts_;
  // For a lone problem, with a different step in each lane.
  struct Ahead {
    symbolic::LaneArray constants, settings, stage, node, local_model, lane;
  } ahead_;
  std::array<bool, symbolic::kMaxLanes> has_multipliers_ = {};  // If not, a lane's are all zero.
  // The last problem's parameters and their constants, which the next one most likely shares.
  std::vector<double> parameters_;
  std::vector<double> constant_values_;
};

}  // namespace understudy::planning

// A task's plant in continuous time, for checking plans in finer steps than their own.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string>
#include <vector>

#include "model/task.h"
#include "planning/problem.h"
#include "symbolic/compiler.h"

namespace understudy::execution {

inline constexpr int kSubsteps = 4;  // Runge-Kutta steps for each step of the task.

// One plant in each SIMD lane. For one thread at a time.
class FineModel {
 public:
  static absl::StatusOr<FineModel> Create(const model::Task& task, const planning::Problem& problem,
                                          symbolic::Compiler& compiler);

  const model::Task& task() const { return task_; }
  const planning::Problem& problem() const { return problem_; }
  int lanes() const { return program_->lanes(); }
  int n() const { return state.slots(); }
  int m() const { return control.slots(); }
  double dt() const { return problem_.duration / task_.steps; }

  // The state limits, then the task's constraints. Each must stay at or above zero.
  struct Limit {
    std::string name;
    bool uses_control = false;
  };
  const std::vector<Limit>& limits() const { return limits_; }

  void SetParameters(int lane, const Vector& parameters);
  // Evaluates what the next four read, at the present state and control.
  void Look(double time);
  double rate(int index, int lane) const { return seen_.at(index, lane); }
  double limit(int index, int lane) const { return seen_.at(n() + index, lane); }
  double running_cost(int lane) const { return seen_.at(seen_.slots() - 2, lane); }
  double final_cost(int lane) const { return seen_.at(seen_.slots() - 1, lane); }
  // Advances the state by one substep.
  void Advance(double time);

  // These use the first lane, with the problem's own parameters and no noise.
  void LookAt(double time, const Vector& x, const Vector& u);
  Vector Rates(const Vector& x, const Vector& u);
  Vector Next(const Vector& x, const Vector& u);  // After a whole step.

  symbolic::LaneArray state;
  symbolic::LaneArray control;
  symbolic::LaneArray noise;  // A standard normal number for each Wiener process.

 private:
  FineModel(std::shared_ptr<const symbolic::Program> program, model::Task task, planning::Problem problem);
  void Load(const Vector& x, const Vector& u);

  std::shared_ptr<const symbolic::Program> program_;
  model::Task task_;
  planning::Problem problem_;
  std::vector<Limit> limits_;
  symbolic::LaneArray constants_;
  symbolic::LaneArray clock_;
  symbolic::LaneArray seen_;
  bool nominal_ = true;  // Whether the first lane has the problem's own parameters.
};

}  // namespace understudy::execution

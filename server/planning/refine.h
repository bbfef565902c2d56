// Simulates plans again with finer steps, to expose those that rely on the error of a coarse one.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <span>

#include "model/task.h"
#include "planning/plan.h"
#include "planning/problem.h"
#include "symbolic/compiler.h"

namespace understudy::planning {

class Refiner {
 public:
  static absl::StatusOr<Refiner> Create(const model::Task& task, symbolic::Compiler& compiler);

  // How many plans take no longer than one.
  size_t group_size() const { return program_->lanes() / 2; }

  // Sets `open_loop` and `closed_loop` in at most group_size() plans of equal length.
  void Refine(std::span<const Problem> problems, std::span<Plan> plans) const;

 private:
  explicit Refiner(std::shared_ptr<const symbolic::Program> program) : program_(std::move(program)) {}

  std::shared_ptr<const symbolic::Program> program_;
};

}  // namespace understudy::planning

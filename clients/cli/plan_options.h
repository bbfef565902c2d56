// The task and the planner's options, as `plan` and `simulate` take them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "understudy/v1/planning.pb.h"

namespace understudy::cli {

inline constexpr const char* kExecutableHelp = "Plan a verified stop too, so that the plans may run on a robot";

struct TaskOptions {
  void AddTo(Command& command, bool with_weights = true);
  v1::Task Read() const;

  std::string file;
  std::string plant;
  std::vector<std::string> parameters;
  std::vector<std::string> weights;
};

struct PlanOptions {
  void AddTo(Command& command);
  v1::PlanRequest Read() const;

  TaskOptions task;
  std::optional<double> tolerance;
  std::optional<int> max_iterations;
  std::optional<int> guesses;
  std::optional<double> time_budget;
  int64_t warm_start = 0;
  bool ignore_noise = false;
};

}  // namespace understudy::cli

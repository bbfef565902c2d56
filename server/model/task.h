// A validated task: minimise, from each start,
//
//   J = sum_i weight_i * (final_i(x_N) + sum_{k<N} dt * running_i(x_k, u_k, t_k)),   dt = duration / steps.
#pragma once

#include <absl/status/statusor.h>

#include <set>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/matrix.h"
#include "model/plant.h"

namespace understudy::model {

enum class Integrator : uint8_t { kEuler, kRk4 };

struct CostTerm {
  std::string name;
  double weight = 1;
  Formula final;    // Uses no control. Zero when the file gives none.
  Formula running;  // Zero when the file gives none.
};

struct Task {
  std::string file;  // For messages.
  Plant plant;       // With the task's parameters applied and added. Its graph holds the task's expressions too.
  int added_parameters = 0;          // How many of the plant's parameters, at their end, are the task's own.
  std::set<std::string> overridden;  // The parameters that were given new values.
  double duration = 0;
  int steps = 0;
  Integrator integrator = Integrator::kEuler;
  std::vector<CostTerm> costs;
  std::vector<Formula> constraints;  // Each must stay at or above zero.
  // How many of the last states change only between steps, so that all stages of a Runge-Kutta step see one value.
  int held_states = 0;
  Matrix starts;  // One row a start, one column a state.
};

// The plant that a task file names, with the place where it does so. The name is empty when it names none.
struct PlantReference {
  std::string name;
  Place place;
};
absl::StatusOr<PlantReference> ReadPlantReference(const Source& task);

// Reads a task for the given plant, whichever plant it names itself.
absl::StatusOr<Task> ReadTask(const Source& task, const Source& plant);

// The same without the file's weights and starts, which are not even checked: every weight is 1, and the one start is
// the plant's initial state.
absl::StatusOr<Task> ReadGoal(const Source& task, const Source& plant);

}  // namespace understudy::model

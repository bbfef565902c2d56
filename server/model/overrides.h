// Changes to a task that a program sends as numbers, checked as a file's would be. A refused change leaves the task as
// it was. Errors are placed at a key such as "starts[3]", in no file.
#pragma once

#include <absl/status/status.h>

#include <map>
#include <span>
#include <string>

#include "base/matrix.h"
#include "model/task.h"

namespace understudy::model {

using NamedValues = std::map<std::string, double>;

// Each must exist already; those left out keep their values.
absl::Status SetParameters(Plant& plant, const NamedValues& parameters);
absl::Status SetWeights(Task& task, const NamedValues& weights);

// Replaces every start. A state left out takes its initial value.
absl::Status SetStarts(Task& task, std::span<const NamedValues> starts);
// One row a start, one column a state.
absl::Status SetStarts(Task& task, Matrix starts);

Vector InitialState(const Plant& plant);
// Replaces each NaN by that state's `initial`, which may be the value of another state in this start.
void CompleteStart(const Plant& plant, std::span<double> start);

// Why the task cannot have that many starts; empty if it can.
std::string ResultSizeFault(const Task& task, size_t starts);

}  // namespace understudy::model

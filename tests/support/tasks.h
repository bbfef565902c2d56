#pragma once

#include <string>
#include <vector>

#include "model/task.h"
#include "planning/plan.h"
#include "symbolic/compiler.h"

namespace understudy::testing {

symbolic::Compiler& SharedCompiler();

// A task file of this repository, with the plant that it names: from a folder `plants` beside its own, or built in.
model::Task TaskFile(const std::string& path);
model::Task TaskText(const std::string& task, const std::string& plant);

std::vector<planning::Plan> Plans(const model::Task& task, const planning::PlanOptions& options = {});

}  // namespace understudy::testing

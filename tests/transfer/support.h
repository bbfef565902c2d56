#pragma once

#include <string>

#include "model/carry.h"
#include "support/files.h"

namespace understudy::testing {

inline Source Builtin(const std::string& name) { return RepositoryFile("server/model/plants/" + name + ".yaml"); }

// A goal as it is read for an expert and for a learner.
struct Bodies {
  Bodies(const std::string& task, const Source& from, const Source& to, const model::Correspondence& changes = {})
      : expert(Unwrap(model::ReadGoal({"task.yaml", task}, from))),
        learner(Unwrap(model::CarryGoal({"task.yaml", task}, expert, to, changes))) {}

  model::Task expert;
  model::Task learner;
};

}  // namespace understudy::testing

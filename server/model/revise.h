// Writes new numbers into a plant's file, leaving the rest of its text as its author wrote it.
#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "base/error.h"
#include "model/plant.h"

namespace understudy::model {

// The text of `source` with the parameter values and the uncertainty of `revised`, which was read from it. If
// a used plant's parameter changes, the text is the merged one.
absl::StatusOr<std::string> Revise(const Source& source, const Plant& revised);

}  // namespace understudy::model

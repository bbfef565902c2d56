// From a lab's files to one recording. Nothing is guessed: what is unclear is refused with its place and the fix.
#pragma once

#include <absl/status/statusor.h>

#include <variant>
#include <vector>

#include "base/progress.h"
#include "model/plant.h"
#include "recording/options.h"
#include "recording/recording.h"
#include "recording/summary.h"
#include "recording/table.h"

namespace understudy::recording {

// A file, or a recording that was imported before.
using Input = std::variant<InputFile, Recording>;

struct Imported {
  Recording recording;
  Summary summary;
};

// Inputs with the same columns give further trials, and those with different ones are joined by time. With a plant,
// which may be null, the result has the plant's names, units and order, and an episode's own columns.
absl::StatusOr<Imported> Import(std::vector<Input> inputs, const model::Plant* plant, const ImportOptions& options,
                                const Observer& observer = {});

// For a file that is in memory already.
InputFile FromSource(Source source);

}  // namespace understudy::recording

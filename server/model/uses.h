// A plant file's `use`: other plants, taken in under a prefix.
//
// A used plant is a built-in one, by name, or is written out in place. A stored file must always mean the same, so the
// equations of a built-in plant never change, and any other is written out before the file is stored or run.
#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <optional>
#include <string>

#include "model/yaml_tree.h"

namespace understudy::model {

// The file's tree, with all that it uses merged in. What came from another plant has the line of its `use`.
absl::StatusOr<YamlTree> MergeUses(const Source& source);

// The same as text, or the source itself if it uses nothing.
absl::StatusOr<Source> WithoutUses(const Source& source);

// Gives the file of the plant that a `use` names, or nothing for a built-in one.
using PlantFinder = std::function<absl::StatusOr<std::optional<Source>>(const std::string& name)>;

// Writes out each plant that `find` gives in place of its name. Every line keeps its number.
absl::StatusOr<Source> WriteOutUses(const Source& source, const PlantFinder& find);

}  // namespace understudy::model

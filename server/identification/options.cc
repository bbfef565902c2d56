#include "identification/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "model/scope.h"
#include "model/yaml_file.h"

namespace understudy::identification {
namespace {

absl::Status CheckNames(const std::string& key, std::span<const std::string> names, const model::Plant& plant) {
  const std::vector<std::string> known = model::NamesOf(plant.parameters);
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) == 0) {
      return BadInput({.key = key}, fmt::format("the plant '{}' has no parameter '{}'{}", plant.name, name,
                                                model::Alternatives(name, known)));
    }
    if (!seen.insert(name).second) return BadInput({.key = key}, fmt::format("'{}' is named twice", name));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Validate(const Options& options, const model::Plant& plant) {
  if (options.fit.empty() || options.fit.size() > kMaxFitted) {
    return BadInput({.key = "fit"}, fmt::format("name from 1 to {} parameters to fit", kMaxFitted));
  }
  absl::Status status = CheckNames("fit", options.fit, plant);
  status.Update(CheckNames("measured", options.measured, plant));
  if (!status.ok()) return status;
  const auto is_fitted = [&](const std::string& name) { return std::ranges::count(options.fit, name) > 0; };
  for (const std::string& name : options.measured) {
    if (is_fitted(name))
      return BadInput({.key = "measured"}, fmt::format("'{}' cannot be both fitted and measured", name));
  }
  for (const auto& [name, value] : options.values) {
    if (!is_fitted(name) && std::ranges::count(options.measured, name) == 0) {
      return BadInput({.key = "values"}, fmt::format("'{}' is neither fitted nor measured{}", name,
                                                     model::Alternatives(name, options.fit)));
    }
    if (!std::isfinite(value)) return BadInput({.key = "values"}, fmt::format("'{}' must be a finite number", name));
  }
  for (const auto& [name, bounds] : options.bounds) {
    if (!is_fitted(name)) {
      return BadInput({.key = "bounds"},
                      fmt::format("'{}' is not fitted{}", name, model::Alternatives(name, options.fit)));
    }
    if (!(bounds.min < bounds.max)) {
      return BadInput({.key = "bounds"}, fmt::format("the lower bound of '{}' must be below its upper bound", name));
    }
  }
  if (!(options.hold_out >= 0 && options.hold_out < 1)) {
    return BadInput({.key = "hold_out"}, "must be a share of the data, from 0 to below 1");
  }
  return absl::OkStatus();
}

}  // namespace understudy::identification

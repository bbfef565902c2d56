#pragma once

#include <absl/status/statusor.h>

#include <stdexcept>
#include <string>
#include <utility>

#include "base/error.h"

namespace understudy::testing {

// A file of this repository, by its path from the root.
Source RepositoryFile(const std::string& path);

// The value, or a failure of the test that shows the status.
template <class T>
T Unwrap(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

}  // namespace understudy::testing

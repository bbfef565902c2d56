#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string>

#include "store/connection.h"

namespace understudy::store {

// Throws StorageError.
std::unique_ptr<Connection> ConnectToPostgres(const std::string& url);

// The URL without its password and options. Refuses, without quoting it, one whose password could be misread as another
// of its parts, since messages show those.
absl::StatusOr<std::string> PublicUrl(const std::string& url);

}  // namespace understudy::store

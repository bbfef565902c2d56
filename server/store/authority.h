#pragma once

#include <string>

#include "store/database.h"

namespace understudy::store {

// The key of the certificate authority, which is `candidate` if the database had none.
absl::StatusOr<std::string> KeepAuthorityKey(Database& database, const std::string& candidate);

}  // namespace understudy::store

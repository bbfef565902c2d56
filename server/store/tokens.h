// Tokens, of which only digests are stored.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>

#include "store/database.h"

namespace understudy::store {

// Replaces any token of that name.
absl::Status SetToken(Database& database, std::string_view name, std::string_view token);

// Each token's name by its digest.
absl::StatusOr<absl::flat_hash_map<std::string, std::string>> ReadTokens(Database& database);

}  // namespace understudy::store

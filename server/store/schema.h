#pragma once

#include <span>

namespace understudy::store {

// Migration i is the SQL that takes the schema from version i to i + 1.
using Migrations = std::span<const char* const>;

Migrations Schema();

}  // namespace understudy::store

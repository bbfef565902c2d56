#pragma once

#include <absl/status/status.h>

#include "store/connection.h"

namespace understudy::store {

// Refuses a database that a newer version of the server wrote. Only reads.
absl::Status CheckSchema(Connection& sql);

// Applies the migrations that the database lacks. Call it in a transaction.
absl::Status UpgradeSchema(Connection& sql);

}  // namespace understudy::store

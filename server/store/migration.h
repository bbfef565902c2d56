// Brings a database from the format of an older version to this one's. For use within a transaction.
#pragma once

#include <absl/status/statusor.h>

#include "store/connection.h"
#include "store/schema.h"

namespace understudy::store {

// How many migrations the database has had: 0 if it is empty. Refuses one that a newer version wrote. Only reads.
absl::StatusOr<int64_t> SchemaVersion(Connection& sql, Migrations migrations = Schema());

// Applies the migrations that the database lacks. Refuses to change one that other servers are using.
absl::Status UpgradeSchema(Connection& sql, Migrations migrations = Schema());

}  // namespace understudy::store

// The log of who exported or deleted what, and of changes to access. Nothing removes an entry.
#pragma once

#include <string_view>
#include <vector>

#include "store/database.h"

namespace understudy::v1 {
class AuditEntry;
}  // namespace understudy::v1

namespace understudy::store {

// As in Audit(sql, caller.name, "delete", "recording monday"), in the transaction that does it.
void Audit(Connection& sql, std::string_view actor, std::string_view action, std::string_view object);

// In a transaction of its own. Call it before an export sends anything, and send nothing if it fails.
absl::Status Audit(Database& database, std::string_view actor, std::string_view action, std::string_view object);

// Those whose id is below `before`, newest first.
absl::StatusOr<std::vector<v1::AuditEntry>> ListAudit(Database& database, int64_t before, int limit);

}  // namespace understudy::store

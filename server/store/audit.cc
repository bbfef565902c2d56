#include "store/audit.h"

#include "store/values.h"
#include "understudy/v1/access.pb.h"

namespace understudy::store {

void Audit(Connection& sql, std::string_view actor, std::string_view action, std::string_view object) {
  sql.Execute("INSERT INTO audit (created, actor, deed, object) VALUES (?, ?, ?, ?)", {Now(), actor, action, object});
}

absl::Status Audit(Database& database, std::string_view actor, std::string_view action, std::string_view object) {
  return database.Write([&](Connection& sql) {
    Audit(sql, actor, action, object);
    return absl::OkStatus();
  });
}

absl::StatusOr<std::vector<v1::AuditEntry>> ListAudit(Database& database, int64_t before, int limit) {
  return database.Read([&](Connection& sql) -> absl::StatusOr<std::vector<v1::AuditEntry>> {
    std::vector<v1::AuditEntry> entries;
    for (const auto& [id, created, actor, action, object] :
         sql.Rows<int64_t, int64_t, std::string, std::string, std::string>(
             "SELECT id, created, actor, deed, object FROM audit WHERE id < ? ORDER BY id DESC LIMIT ?",
             {before, limit})) {
      v1::AuditEntry& entry = entries.emplace_back();
      entry.set_id(id);
      *entry.mutable_time() = ToTimestamp(created);
      entry.set_actor(actor);
      entry.set_action(action);
      entry.set_object(object);
    }
    return entries;
  });
}

}  // namespace understudy::store

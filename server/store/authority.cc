#include "store/authority.h"

namespace understudy::store {

absl::StatusOr<std::string> KeepAuthorityKey(Database& database, const std::string& candidate) {
  return database.Write([&](Connection& sql) -> absl::StatusOr<std::string> {
    sql.Execute("INSERT INTO authority (id, private_key) VALUES (1, ?) ON CONFLICT DO NOTHING", {Bytes{candidate}});
    return std::get<0>(sql.Rows<std::string>("SELECT private_key FROM authority").at(0));
  });
}

}  // namespace understudy::store

#include "store/tokens.h"

#include "store/values.h"

namespace understudy::store {

absl::Status SetToken(Database& database, std::string_view name, std::string_view token) {
  return database.Write([&](Connection& sql) {
    sql.Execute(
        "INSERT INTO tokens (name, digest) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET digest = excluded.digest",
        {name, Bytes{Digest(token)}});
    return absl::OkStatus();
  });
}

absl::StatusOr<absl::flat_hash_map<std::string, std::string>> ReadTokens(Database& database) {
  using Names = absl::flat_hash_map<std::string, std::string>;
  return database.Read([](Connection& sql) -> absl::StatusOr<Names> {
    Names names;
    for (const auto& [digest, name] : sql.Rows<std::string, std::string>("SELECT digest, name FROM tokens")) {
      names[digest] = name;
    }
    return names;
  });
}

}  // namespace understudy::store

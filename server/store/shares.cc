#include "store/shares.h"

#include <algorithm>
#include <utility>

namespace understudy::store {

// No query here reads more than one waiting part of an owner, so a long queue does not slow them.

void JoinShares(Connection& sql, const std::string& owner) {
  sql.Execute(
      "INSERT INTO shares (owner, used) VALUES (?, COALESCE("
      "(SELECT MIN(used) FROM shares s WHERE owner <> '' AND ("
      "(SELECT 1 FROM parts WHERE lease_end = 0 AND owner = s.owner LIMIT 1) = 1 OR "
      "(SELECT 1 FROM parts WHERE lease_end > 0 AND owner = s.owner LIMIT 1) = 1)), "
      "(SELECT MAX(used) FROM shares WHERE owner <> ''), 0)) "
      "ON CONFLICT (owner) DO UPDATE SET used = excluded.used WHERE shares.used < excluded.used",
      {owner});
}

void ChargeShare(Connection& sql, const std::string& owner, int64_t claimed) {
  sql.Execute("UPDATE shares SET used = used + ? WHERE owner = ?",
              {std::max<int64_t>(1, sql.Clock() - claimed), owner});
}

std::vector<std::string> OwnersInTurn(Connection& sql, Wanted wanted) {
  if (wanted == Wanted::kShutOut &&
      !sql.Row<int64_t>("SELECT 1 FROM parts WHERE lease_end > 0 AND owner <> '' LIMIT 1")) {
    return {};
  }
  std::vector<std::string> owners;
  for (auto& [owner, running] : sql.Rows<std::string, int64_t>(
           "SELECT owner, (SELECT COUNT(*) FROM parts WHERE lease_end > 0 AND owner = s.owner) AS running "
           "FROM shares s WHERE (SELECT 1 FROM parts WHERE lease_end = 0 AND owner = s.owner LIMIT 1) = 1 "
           "ORDER BY owner <> '', running, used, owner")) {
    const bool urgent = owner == kUrgentShare;
    if (wanted == Wanted::kAny || (wanted == Wanted::kUrgent ? urgent : !urgent && running == 0)) {
      owners.push_back(std::move(owner));
    }
  }
  return owners;
}

}  // namespace understudy::store

// Tokens, and the sign-in links and browser sessions that stand for one. Of each secret only the digest is stored.
// Servers see a new secret at once, and a revocation within a second or after api::Tokens::Refresh.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/time/time.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/caller.h"
#include "store/database.h"

namespace understudy::v1 {
class Token;
}  // namespace understudy::v1

namespace understudy::store {

// 256 random bits in hexadecimal.
std::string NewSecret();

// Returns the secret. Refuses a name that is taken. Names that users choose have no ':', so that one such as
// "participant:STUDY/CODE" is always free.
absl::StatusOr<std::string> MakeToken(Connection& sql, const Caller& holder);

// With a secret of the caller's choice. Unless that is the name's secret already, it revokes the old one.
absl::Status SetToken(Connection& sql, const Caller& holder, std::string_view secret);

// With its links and sessions. False if there was none.
bool RevokeToken(Connection& sql, std::string_view name);

// The holder of the token of that name.
std::optional<Caller> FindHolder(Connection& sql, std::string_view name);

// A secret that opens nothing, but that RedeemSignIn takes once.
absl::StatusOr<std::string> MakeSignIn(Connection& sql, std::string_view name, absl::Duration lifetime);

// The secret of a new session, which serves as its token would until it expires or either is revoked.
absl::StatusOr<std::string> RedeemSignIn(Connection& sql, std::string_view secret, absl::Duration lifetime);

// Does nothing for a secret that is not a session's.
void EndSession(Connection& sql, std::string_view secret);

// The tokens whose names follow `after`, but for participants'.
absl::StatusOr<std::vector<v1::Token>> ListTokens(Database& database, std::string_view after, int limit);

// Every secret that opens something.
struct Keyring {
  struct Key {
    Caller holder;
    int64_t expires = 0;  // As Now() counts.
  };

  int64_t generation = -1;  // Grows with each change.
  absl::flat_hash_map<std::string, Key> by_digest;
};

// Nothing if the generation is still `known`.
absl::StatusOr<std::optional<Keyring>> ReadKeyring(Database& database, int64_t known);

}  // namespace understudy::store

#include "store/tokens.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <openssl/rand.h>

#include <cstdlib>
#include <limits>

#include "store/values.h"
#include "understudy/v1/access.pb.h"

namespace understudy::store {
namespace {

enum SecretKind : int64_t { kToken = 0, kSession = 1, kSignIn = 2 };
constexpr int64_t kNeverExpires = std::numeric_limits<int64_t>::max();

// Comes first in each change. It tells servers to read again, and its lock keeps changes from crossing, so that no
// session is made from a token that is being revoked.
void BeginTokenChange(Connection& sql) {
  sql.Execute("UPDATE token_generation SET generation = generation + 1");
  sql.Execute("DELETE FROM tokens WHERE expires < ?", {Now()});
}

bool InsertSecret(Connection& sql, std::string_view secret, SecretKind kind, const Caller& holder, int64_t expires) {
  return sql.Execute(
             "INSERT INTO tokens (digest, name, kind, role, subject, created, expires) VALUES (?, ?, ?, ?, ?, ?, ?) "
             "ON CONFLICT DO NOTHING",
             {Bytes{Digest(secret)}, holder.name, int64_t{kind}, static_cast<int64_t>(holder.role), holder.subject,
              Now(), expires}) > 0;
}

absl::StatusOr<std::string> DeriveSecret(Connection& sql, std::string_view name, SecretKind kind,
                                         absl::Duration lifetime) {
  const std::optional<Caller> holder = FindHolder(sql, name);
  if (!holder) return wire::Failure(absl::StatusCode::kUnauthenticated, "TOKEN_REVOKED", "this token was revoked");
  std::string secret = NewSecret();
  InsertSecret(sql, secret, kind, *holder, Now() + absl::ToInt64Microseconds(lifetime));
  return secret;
}

}  // namespace

std::string NewSecret() {
  std::string random(32, '\0');
  if (RAND_bytes(reinterpret_cast<unsigned char*>(random.data()), static_cast<int>(random.size())) != 1) std::abort();
  return absl::BytesToHexString(random);
}

absl::StatusOr<std::string> MakeToken(Connection& sql, const Caller& holder) {
  BeginTokenChange(sql);
  std::string secret = NewSecret();
  if (InsertSecret(sql, secret, kToken, holder, kNeverExpires)) return secret;
  return wire::Failure(absl::StatusCode::kAlreadyExists, "TOKEN_EXISTS",
                       fmt::format("there is a token named '{}'; revoke it first, or choose another name", holder.name),
                       {{"name", holder.name}});
}

absl::Status SetToken(Connection& sql, const Caller& holder, std::string_view secret) {
  BeginTokenChange(sql);
  if (const auto row =
          sql.Row<std::string, int64_t>("SELECT name, kind FROM tokens WHERE digest = ?", {Bytes{Digest(secret)}})) {
    const auto& [name, kind] = *row;
    if (name == holder.name && kind == kToken) return absl::OkStatus();
    return absl::AlreadyExistsError(fmt::format("the token for '{}' is already that of '{}'", holder.name, name));
  }
  RevokeToken(sql, holder.name);
  InsertSecret(sql, secret, kToken, holder, kNeverExpires);
  return absl::OkStatus();
}

bool RevokeToken(Connection& sql, std::string_view name) {
  BeginTokenChange(sql);
  return sql.Execute("DELETE FROM tokens WHERE name = ?", {name}) > 0;
}

std::optional<Caller> FindHolder(Connection& sql, std::string_view name) {
  const auto row = sql.Row<int64_t, std::string>("SELECT role, subject FROM tokens WHERE name = ? AND kind = ?",
                                                 {name, int64_t{kToken}});
  if (!row) return std::nullopt;
  return Caller{.name = std::string(name), .role = static_cast<Role>(std::get<0>(*row)), .subject = std::get<1>(*row)};
}

absl::StatusOr<std::string> MakeSignIn(Connection& sql, std::string_view name, absl::Duration lifetime) {
  BeginTokenChange(sql);
  return DeriveSecret(sql, name, kSignIn, lifetime);
}

absl::StatusOr<std::string> RedeemSignIn(Connection& sql, std::string_view secret, absl::Duration lifetime) {
  BeginTokenChange(sql);
  const auto row = sql.Row<std::string>("DELETE FROM tokens WHERE digest = ? AND kind = ? RETURNING name",
                                        {Bytes{Digest(secret)}, int64_t{kSignIn}});
  if (row) return DeriveSecret(sql, std::get<0>(*row), kSession, lifetime);
  return wire::Failure(absl::StatusCode::kUnauthenticated, "LINK_USED",
                       "this link has been used or has expired; 'understudy console' makes a new one");
}

void EndSession(Connection& sql, std::string_view secret) {
  BeginTokenChange(sql);
  sql.Execute("DELETE FROM tokens WHERE digest = ? AND kind = ?", {Bytes{Digest(secret)}, int64_t{kSession}});
}

absl::StatusOr<std::vector<v1::Token>> ListTokens(Database& database, std::string_view after, int limit) {
  return database.Read([&](Connection& sql) -> absl::StatusOr<std::vector<v1::Token>> {
    std::vector<v1::Token> tokens;
    for (const auto& [name, role, created] : sql.Rows<std::string, int64_t, int64_t>(
             "SELECT name, role, created FROM tokens WHERE name > ? AND kind = ? AND role <> ? ORDER BY name LIMIT ?",
             {after, int64_t{kToken}, static_cast<int64_t>(Role::kParticipant), limit})) {
      v1::Token& token = tokens.emplace_back();
      token.set_name(name);
      token.set_role(static_cast<v1::Token::Role>(role));
      *token.mutable_create_time() = ToTimestamp(created);
    }
    return tokens;
  });
}

absl::StatusOr<std::optional<Keyring>> ReadKeyring(Database& database, int64_t known) {
  return database.Read([&](Connection& sql) -> absl::StatusOr<std::optional<Keyring>> {
    Keyring keyring{.generation = sql.Number("SELECT generation FROM token_generation")};
    if (keyring.generation == known) return std::optional<Keyring>();
    for (const auto& [digest, name, role, subject, expires] :
         sql.Rows<std::string, std::string, int64_t, std::string, int64_t>(
             "SELECT digest, name, role, subject, expires FROM tokens WHERE kind <> ?", {int64_t{kSignIn}})) {
      keyring.by_digest[digest] = {.holder = {.name = name, .role = static_cast<Role>(role), .subject = subject},
                                   .expires = expires};
    }
    return std::optional(std::move(keyring));
  });
}

}  // namespace understudy::store

#include "api/tokens.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <openssl/rand.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdlib>

#include "api/account.h"
#include "store/tokens.h"
#include "store/values.h"
#include "wire/error.h"

namespace understudy::api {
namespace {

constexpr size_t kLongestToken = 1000;

absl::StatusOr<std::string> Checked(const std::string& text, const std::string& source) {
  std::string token(absl::StripAsciiWhitespace(text));
  if (token.empty() || token.size() > kLongestToken || !std::ranges::all_of(token, absl::ascii_isprint)) {
    return absl::InvalidArgumentError(
        fmt::format("{} must hold a token of 1 to {} printable ASCII characters", source, kLongestToken));
  }
  spdlog::info("clients need the token in {}", source);
  return token;
}

absl::StatusOr<std::string> FirstToken() {
  if (const char* given = std::getenv("UNDERSTUDY_TOKEN"); given != nullptr && *given != '\0') {
    return Checked(given, "UNDERSTUDY_TOKEN");
  }
  const absl::StatusOr<std::filesystem::path> folder = AccountFolder("XDG_CONFIG_HOME", ".config");
  if (!folder.ok()) return folder.status();
  std::string random(32, '\0');
  if (RAND_bytes(reinterpret_cast<unsigned char*>(random.data()), static_cast<int>(random.size())) != 1) {
    return absl::InternalError("the system gave no random numbers for a token");
  }
  const std::filesystem::path file = *folder / "token";
  const absl::StatusOr<std::string> text = ReadOrMakeSecret(file, absl::BytesToHexString(random) + "\n");
  return text.ok() ? Checked(*text, file) : text;
}

}  // namespace

absl::StatusOr<Tokens> Tokens::Load(store::Database& database) {
  const absl::StatusOr<std::string> first = FirstToken();
  if (!first.ok()) return first.status();
  if (absl::Status status = store::SetToken(database, "admin", *first); !status.ok()) return status;
  auto names = store::ReadTokens(database);
  if (!names.ok()) return names.status();
  Tokens tokens;
  tokens.names_ = *std::move(names);
  return tokens;
}

absl::StatusOr<Caller> Tokens::Authenticate(std::string_view authorization) const {
  constexpr absl::string_view kScheme = "Bearer ";
  if (!absl::StartsWithIgnoreCase({authorization.data(), authorization.size()}, kScheme)) {
    return wire::Failure(absl::StatusCode::kUnauthenticated, "TOKEN_MISSING",
                         "every call needs a token, in the header 'authorization: Bearer TOKEN'");
  }
  // Looking up the digest takes no longer for a guess that is nearly right.
  const auto found = names_.find(store::Digest(authorization.substr(kScheme.size())));
  if (found == names_.end()) {
    return wire::Failure(absl::StatusCode::kUnauthenticated, "TOKEN_UNKNOWN", "the server does not know this token");
  }
  return Caller{.name = found->second};
}

}  // namespace understudy::api

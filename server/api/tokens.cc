#include "api/tokens.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <future>

#include "api/account.h"
#include "store/values.h"
#include "wire/error.h"

namespace understudy::api {
namespace {

constexpr size_t kLongestToken = 1000;
constexpr absl::string_view kScheme = "Bearer ";
constexpr absl::Duration kBetweenReadings = absl::Milliseconds(500);
constexpr std::chrono::seconds kPatience(30);
constexpr size_t kMostWaiters = 1024;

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
  const std::filesystem::path file = *folder / "token";
  const absl::StatusOr<std::string> text = ReadOrMakeSecret(file, store::NewSecret() + "\n");
  return text.ok() ? Checked(*text, file) : text;
}

std::optional<std::string> DigestOf(std::string_view authorization) {
  if (!absl::StartsWithIgnoreCase({authorization.data(), authorization.size()}, kScheme)) return std::nullopt;
  // Looking up the digest takes no longer for a guess that is nearly right.
  return store::Digest(authorization.substr(kScheme.size()));
}

absl::Status CannotCheck() {
  return wire::Failure(absl::StatusCode::kUnavailable, "DATABASE_AWAY",
                       "the server cannot check this token while its database is away");
}

}  // namespace

absl::StatusOr<std::unique_ptr<Tokens>> Tokens::Load(store::Database& database) {
  const absl::StatusOr<std::string> first = FirstToken();
  if (!first.ok()) return first.status();
  const absl::Status set = database.Write([&](store::Connection& sql) {
    return store::SetToken(sql, {.name = kFirstTokenName, .role = Role::kAdministrator}, *first);
  });
  if (!set.ok()) return set;
  return Read(database);
}

absl::StatusOr<std::unique_ptr<Tokens>> Tokens::Read(store::Database& database) {
  auto keyring = store::ReadKeyring(database, -1);
  if (!keyring.ok()) return keyring.status();
  return std::unique_ptr<Tokens>(new Tokens(database, std::move(keyring->value())));
}

Tokens::Tokens(store::Database& database, store::Keyring keyring)
    : database_(database), keyring_(std::move(keyring)), reader_(&Tokens::KeepReading, this, keyring_.generation) {}

Tokens::~Tokens() {
  {
    const absl::MutexLock lock(&mutex_);
    stopping_ = true;
  }
  reader_.join();
}

absl::StatusOr<Caller> Tokens::Authenticate(std::string_view authorization) const {
  const auto promise = std::make_shared<std::promise<absl::StatusOr<Caller>>>();
  auto future = promise->get_future();
  Authenticate(authorization, [promise](absl::StatusOr<Caller> caller) { promise->set_value(std::move(caller)); });
  return future.wait_for(kPatience) == std::future_status::ready ? future.get() : CannotCheck();
}

void Tokens::Authenticate(std::string_view authorization, std::function<void(absl::StatusOr<Caller>)> done) const {
  const std::optional<std::string> digest = DigestOf(authorization);
  if (!digest) {
    return done(wire::Failure(absl::StatusCode::kUnauthenticated, "TOKEN_MISSING",
                              "every call needs a token, in the header 'authorization: Bearer TOKEN'"));
  }
  if (std::optional<Caller> caller = Find(*digest)) return done(*std::move(caller));
  AfterReading([this, digest = *digest, done = std::move(done)](const absl::Status& reading) {
    if (std::optional<Caller> caller = Find(digest)) return done(*std::move(caller));
    if (!reading.ok()) return done(CannotCheck());
    done(wire::Failure(absl::StatusCode::kUnauthenticated, "TOKEN_UNKNOWN", "the server does not know this token"));
  });
}

void Tokens::Refresh() const {
  const auto promise = std::make_shared<std::promise<void>>();
  const std::future<void> future = promise->get_future();
  AfterReading([promise](const absl::Status&) { promise->set_value(); });
  future.wait_for(kPatience);
}

Tokens::Watch::Watch(const Tokens& tokens, std::string_view authorization, std::function<void(const absl::Status&)> end)
    : tokens_(tokens) {
  Watcher watcher{.digest = DigestOf(authorization).value_or(""), .end = std::move(end)};
  const absl::MutexLock lock(&tokens_.watch_mutex_);
  place_ = tokens_.watchers_.insert(tokens_.watchers_.end(), std::move(watcher));
  count_ = static_cast<int>(std::ranges::count(tokens_.watchers_, place_->digest, &Watcher::digest));
}

Tokens::Watch::~Watch() {
  const absl::MutexLock lock(&tokens_.watch_mutex_);
  tokens_.watchers_.erase(place_);
}

std::optional<Caller> Tokens::Find(const std::string& digest) const {
  const absl::ReaderMutexLock lock(&mutex_);
  const auto found = keyring_.by_digest.find(digest);
  if (found == keyring_.by_digest.end() || found->second.expires < store::Now()) return std::nullopt;
  return found->second.holder;
}

void Tokens::AfterReading(Waiter waiter) const {
  {
    const absl::MutexLock lock(&mutex_);
    if (waiters_.size() < kMostWaiters) return waiters_.push_back(std::move(waiter));
  }
  waiter(CannotCheck());
}

void Tokens::KeepReading(int64_t generation) {
  const auto wanted = [this] { return stopping_ || !waiters_.empty(); };
  for (bool last = false; !last;) {
    std::vector<Waiter> waiters;
    {
      const absl::MutexLock lock(&mutex_);
      mutex_.AwaitWithTimeout(absl::Condition(&wanted), kBetweenReadings);
      waiters.swap(waiters_);
      last = stopping_;
    }
    auto changed = last ? CannotCheck() : store::ReadKeyring(database_, generation);
    if (changed.ok() && *changed) {
      generation = (*changed)->generation;
      const absl::MutexLock lock(&mutex_);
      std::swap(keyring_, **changed);
    }
    EndRevoked();
    for (const Waiter& waiter : waiters) waiter(changed.status());
  }
}

void Tokens::EndRevoked() {
  const absl::MutexLock lock(&watch_mutex_);
  for (Watcher& watcher : watchers_) {
    if (!watcher.end || Find(watcher.digest)) continue;
    std::exchange(watcher.end, nullptr)(
        wire::Failure(absl::StatusCode::kUnauthenticated, "TOKEN_REVOKED", "this token was revoked, or has expired"));
  }
}

}  // namespace understudy::api

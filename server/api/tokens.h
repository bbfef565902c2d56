// Who may call: the database's tokens, kept in memory so that no call waits for it, and read again when they change.
// While the database is away, those last read stay valid.
#pragma once

#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>

#include <functional>
#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "store/tokens.h"

namespace understudy::api {

using store::Caller;
using store::Role;

inline constexpr const char* kFirstTokenName = "admin";

// Any thread may use it. `authorization` is the value of that header, "Bearer TOKEN".
class Tokens {
  struct Watcher {
    std::string digest;
    std::function<void(const absl::Status&)> end;
  };

 public:
  // Sets the first token, and reads all of them. The first is UNDERSTUDY_TOKEN, or else the one in the account's token
  // file, which is made if it is missing. That file is understudy/token in XDG_CONFIG_HOME or ~/.config: all of an
  // account's servers share it, so its clients need not know their data folders.
  static absl::StatusOr<std::unique_ptr<Tokens>> Load(store::Database& database);
  // Only reads them.
  static absl::StatusOr<std::unique_ptr<Tokens>> Read(store::Database& database);
  ~Tokens();

  // A token that is not in memory may be new, so that waits for the database, for half a minute at most.
  absl::StatusOr<Caller> Authenticate(std::string_view authorization) const;

  // The same for a thread that must never wait. `done` runs at once or on another thread, and must not wait either.
  void Authenticate(std::string_view authorization, std::function<void(absl::StatusOr<Caller>)> done) const;

  // Makes a revocation that has been committed hold on this server now, rather than within a second.
  void Refresh() const;

  // While it lives, `end` is called once if the token is revoked or expires. Serve keeps one for each gRPC call.
  class Watch {
   public:
    Watch(const Tokens& tokens, std::string_view authorization, std::function<void(const absl::Status&)> end);
    ~Watch();
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;

    // How many the token had when this was made, with this one.
    int count() const { return count_; }

   private:
    const Tokens& tokens_;
    std::list<Watcher>::iterator place_;
    int count_ = 0;
  };

 private:
  using Waiter = std::function<void(const absl::Status&)>;

  Tokens(store::Database& database, store::Keyring keyring);

  std::optional<Caller> Find(const std::string& digest) const;
  // Calls it after a reading of the database that began after this call, with how that went.
  void AfterReading(Waiter waiter) const;
  void KeepReading(int64_t generation);
  void EndRevoked();

  store::Database& database_;

  mutable absl::Mutex mutex_;
  store::Keyring keyring_ ABSL_GUARDED_BY(mutex_);
  mutable std::vector<Waiter> waiters_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;

  mutable absl::Mutex watch_mutex_ ABSL_ACQUIRED_BEFORE(mutex_);
  mutable std::list<Watcher> watchers_ ABSL_GUARDED_BY(watch_mutex_);

  std::thread reader_;
};

}  // namespace understudy::api

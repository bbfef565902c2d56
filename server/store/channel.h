// Short notices between the processes that share a PostgreSQL database, by LISTEN and NOTIFY. One that is sent while a
// process is not connected never reaches it.
#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <memory>
#include <string>
#include <vector>

#include "store/location.h"

struct pg_conn;

namespace understudy::store {

inline constexpr size_t kLongestNotice = 7999;

// For one thread. After a failure, open another.
class Channel {
 public:
  struct Notice {
    int sender = 0;
    std::string text;
  };

  static absl::StatusOr<Channel> Open(const Location& location);

  // To every other channel. No text holds a line break.
  absl::Status Send(const std::vector<std::string>& texts);

  // Waits until there are notices, the descriptor `interrupt` can be read, or the time is up.
  absl::StatusOr<std::vector<Notice>> Receive(int interrupt, absl::Duration timeout);

 private:
  std::vector<Notice> Arrived();

  std::shared_ptr<pg_conn> session_;
};

}  // namespace understudy::store

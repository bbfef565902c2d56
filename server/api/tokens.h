// Who may call.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "store/database.h"

namespace understudy::api {

struct Caller {
  std::string name;  // Of its token.
};

// Any thread may use it.
class Tokens {
 public:
  // Sets the first token, named "admin", and reads all of them. The first is UNDERSTUDY_TOKEN, or else the one in the
  // account's token file, which is made if it is missing. That file is understudy/token in XDG_CONFIG_HOME or
  // ~/.config: all of an account's servers share it, so its clients need not know their data folders.
  static absl::StatusOr<Tokens> Load(store::Database& database);

  // Takes the value of an authorization header, "Bearer TOKEN".
  absl::StatusOr<Caller> Authenticate(std::string_view authorization) const;

 private:
  absl::flat_hash_map<std::string, std::string> names_;  // By digest.
};

}  // namespace understudy::api

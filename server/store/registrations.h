// What the registration of scenes found, by a key made from their texts. For use within a transaction.
#pragma once

#include <optional>
#include <string>

#include "store/connection.h"
#include "understudy/v1/scenes.pb.h"

namespace understudy::store {

struct Remembered {
  std::optional<v1::Registration> registration;
  std::optional<v1::Error> refusal;
  int64_t job = 0;  // The last that was started for the key, if any. It may have been cancelled or deleted since.
};

Remembered RecallRegistration(Connection& sql, const std::string& key);
void RememberRegistration(Connection& sql, const std::string& key, const Remembered& remembered);

}  // namespace understudy::store

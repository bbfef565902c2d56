#pragma once

#include <absl/status/status.h>

#include <string_view>

#include "store/connection.h"

namespace understudy::store {

// Refuses an owner who already has as many jobs waiting as one may.
absl::Status CheckRoomInQueue(Connection& sql, std::string_view owner);

}  // namespace understudy::store

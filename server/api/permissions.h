#pragma once

#include <absl/status/status.h>

#include <string_view>

#include "store/caller.h"

namespace understudy::api {

// Links go to people outside the lab, so each may hold little of the server.
inline constexpr int kMostCallsOfParticipant = 8;

// Whether the caller's role may use a method, such as "/understudy.v1.Jobs/RunJob", or the path "/metrics".
absl::Status Authorize(const store::Caller& caller, std::string_view method);

}  // namespace understudy::api

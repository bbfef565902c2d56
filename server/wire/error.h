// Statuses as AIP-193 asks for them: a canonical code, a stable reason, and the message's variable parts as metadata.
#pragma once

#include <absl/status/status.h>

#include <map>
#include <string>
#include <string_view>

#include "base/error.h"
#include "understudy/v1/common.pb.h"

namespace understudy::wire {

absl::Status Failure(absl::StatusCode code, std::string_view reason, std::string_view message,
                     const std::map<std::string, std::string>& metadata = {});

// The same failure, said of a place in a file.
absl::Status AtPlace(const absl::Status& status, const Place& place);

// For any status but OK. One from BadInput has the reason INVALID_INPUT; one with no reason has the name of its code.
// Long texts are cut short, since gRPC drops trailers above 8 KiB.
v1::Error ToWire(const absl::Status& status);

}  // namespace understudy::wire

// Keeps other sites' pages from using this server through the browser of someone who can reach it.
#pragma once

#include <absl/status/status.h>

#include <string>
#include <vector>

#include "api/http_message.h"

namespace understudy::api {

// Host must be an IP address or one of `names`, which another site cannot point at this server. Origin, which only
// browsers send, must be that same host and port.
absl::Status CheckOrigin(const HttpRequest& request, const std::vector<std::string>& names);

}  // namespace understudy::api

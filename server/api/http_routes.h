#pragma once

#include <prometheus/registry.h>

#include "api/call.h"
#include "api/http_server.h"

namespace understudy::api {

// /healthz for anyone, and /metrics for a token.
HttpHandler HttpRoutes(const Backend& backend, const prometheus::Registry& registry);

}  // namespace understudy::api

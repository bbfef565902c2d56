#pragma once

#include <grpcpp/channel.h>
#include <prometheus/registry.h>

#include "api/call.h"
#include "api/http_server.h"

namespace understudy::api {

// The console's files and /healthz for anyone; /metrics, and the API that `channel` leads to, for a token.
HttpHandler HttpRoutes(const Backend& backend, const prometheus::Registry& registry,
                       const std::shared_ptr<grpc::Channel>& channel, const std::filesystem::path& data);

// /healthz and /metrics alone.
HttpHandler MonitoringRoutes(const Tokens& tokens, jobs::Queue& queue, const Site& site,
                             const prometheus::Registry& registry, const std::filesystem::path& data);

}  // namespace understudy::api

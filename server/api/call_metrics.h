#pragma once

#include <grpcpp/support/server_interceptor.h>
#include <prometheus/registry.h>

#include <memory>

namespace understudy::api {

// Counts and times every call, by method.
std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface> CallMetrics(prometheus::Registry& registry);

}  // namespace understudy::api

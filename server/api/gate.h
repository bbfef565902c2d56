#pragma once

#include <grpcpp/security/server_credentials.h>
#include <prometheus/registry.h>

#include <memory>

#include "api/certificates.h"
#include "api/tokens.h"

namespace understudy::api {

// Credentials, with TLS unless `certificates` is null, that refuse every call without a valid token, before its request
// is read. So no method can forget to ask, not even gRPC's own health and reflection.
std::shared_ptr<grpc::ServerCredentials> Gate(const Tokens& tokens, const Certificates* certificates,
                                              prometheus::Registry& registry);

}  // namespace understudy::api

#pragma once

#include <grpcpp/impl/service_type.h>

#include <memory>
#include <string>

#include "api/call.h"

namespace understudy::api {

std::unique_ptr<grpc::Service> MakeSessionsService(const Backend& backend);

// Takes a link's code as an authorization header has it, and gives the secret of a new session.
absl::StatusOr<std::string> SignIn(const Backend& backend, std::string_view authorization);

}  // namespace understudy::api

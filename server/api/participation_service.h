#pragma once

#include <grpcpp/impl/service_type.h>

#include <memory>

#include "api/call.h"

namespace understudy::api {

std::unique_ptr<grpc::Service> MakeParticipationService(const Backend& backend);

}  // namespace understudy::api

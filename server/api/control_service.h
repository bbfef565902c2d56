#pragma once

#include <memory>

#include "api/acceptor.h"

namespace understudy::api {

std::unique_ptr<grpc::Service> MakeControlService(const Backend& backend, Acceptor& acceptor);

}  // namespace understudy::api

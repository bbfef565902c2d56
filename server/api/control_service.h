// The Control service. Each of its streams has a thread and a completion queue to itself.
#pragma once

#include <grpcpp/server_builder.h>

#include <memory>

#include "api/call.h"

namespace understudy::api {

class ControlService {
 public:
  // Registers itself with the builder.
  static std::unique_ptr<ControlService> Make(const Backend& backend, grpc::ServerBuilder& builder);
  virtual ~ControlService() = default;

  // Once the server has been built.
  virtual void Start() = 0;
  // Before the server shuts down: tells the robots.
  virtual void Stop() = 0;
  // After it has: returns once every stream has stored its recording.
  virtual void Join() = 0;
};

}  // namespace understudy::api

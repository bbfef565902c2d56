// Every gRPC service on one port, with health and reflection, for as long as this lives.
#pragma once

#include <grpcpp/server.h>
#include <prometheus/registry.h>

#include <memory>
#include <vector>

#include "api/acceptor.h"
#include "api/address.h"
#include "api/call.h"

namespace understudy::api {

class GrpcServer {
 public:
  // When messages that are still arriving hold more than `most_buffered` bytes, gRPC ends calls of its own choice with
  // RESOURCE_EXHAUSTED. Those include robots' streams, so it should be a last resort before the memory runs out.
  static absl::StatusOr<std::unique_ptr<GrpcServer>> Start(const Address& address, size_t most_buffered,
                                                           const Backend& backend, prometheus::Registry& registry);
  // Lets calls finish for a moment, and then cuts them off.
  ~GrpcServer();

  const Address& address() const { return address_; }

  // For the gateway. Its calls pass no gate, so only api::Serve guards them.
  std::shared_ptr<grpc::Channel> InProcessChannel() const;

 private:
  Address address_;
  std::shared_ptr<grpc::ServerCredentials> gate_;
  std::vector<std::unique_ptr<grpc::Service>> services_;
  std::unique_ptr<Acceptor> acceptor_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace understudy::api

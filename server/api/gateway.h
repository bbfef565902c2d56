// Every method of the API over HTTP and WebSockets, found by reflection. docs/api.md describes the protocol.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/synchronization/mutex.h>
#include <grpcpp/generic/generic_stub.h>

#include <memory>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "api/http_message.h"
#include "api/tokens.h"

namespace understudy::api {

class GatewayCall;

// Any thread may use it.
class Gateway {
 public:
  // Followed by SERVICE/METHOD.
  static constexpr std::string_view kPath = "/api/";

  // The channel leads to this process's own services. It passes no gate, so the gateway checks each token first.
  Gateway(const std::shared_ptr<grpc::Channel>& channel, const Tokens& tokens);
  // Cancels the calls that are open, and waits for their end.
  ~Gateway();

  HttpAnswer Open(const HttpRequest& request);

 private:
  struct OpenCall {
    std::shared_ptr<GatewayCall> call;
    std::string caller;
    bool stream = false;
  };

  absl::Status Admit(const OpenCall& open, Role role);
  void Release(const GatewayCall* call);

  grpc::GenericStub stub_;
  const Tokens& tokens_;
  // Writing a large reply as JSON takes long, so it has threads apart from those of the calls in Protobuf.
  grpc::CompletionQueue binary_queue_;
  grpc::CompletionQueue json_queue_;
  std::vector<std::thread> threads_;

  absl::Mutex mutex_;
  absl::flat_hash_map<const GatewayCall*, OpenCall> open_ ABSL_GUARDED_BY(mutex_);
};

// A failure as the gateway sends it.
HttpResponse JsonRefusal(const absl::Status& status);

}  // namespace understudy::api

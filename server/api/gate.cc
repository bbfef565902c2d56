#include "api/gate.h"

#include <grpc/grpc_security.h>
#include <prometheus/counter.h>

#include <cstdlib>
#include <span>

namespace understudy::api {
namespace {

std::string_view View(const grpc_slice& slice) {
  return {reinterpret_cast<const char*>(GRPC_SLICE_START_PTR(slice)), GRPC_SLICE_LENGTH(slice)};
}

// gRPC's C++ layer allows a metadata processor only with TLS, but its core runs one for any credentials.
class GatedCredentials : public grpc::ServerCredentials {
 public:
  GatedCredentials(const Tokens& tokens, prometheus::Counter& refused) : tokens_(tokens), refused_(refused) {}

  void SetAuthMetadataProcessor(const std::shared_ptr<grpc::AuthMetadataProcessor>&) override { std::abort(); }

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    grpc_server_credentials* credentials = grpc_insecure_server_credentials_create();
    grpc_server_credentials_set_auth_metadata_processor(credentials, {.process = Process, .state = this});
    const int port = grpc_server_add_http2_port(server, address.c_str(), credentials);
    grpc_server_credentials_release(credentials);
    return port;
  }

  static void Process(void* state, grpc_auth_context*, const grpc_metadata* metadata, size_t count,
                      grpc_process_auth_metadata_done_cb done, void* call) {
    const auto& self = *static_cast<GatedCredentials*>(state);
    const std::span entries(metadata, count);
    const auto header =
        std::ranges::find_if(entries, [](const grpc_metadata& entry) { return View(entry.key) == "authorization"; });
    // This thread may be the one that answers a robot.
    self.tokens_.Authenticate(header == entries.end() ? "" : View(header->value),
                              [&refused = self.refused_, done, call](const absl::StatusOr<Caller>& caller) {
                                if (!caller.ok()) refused.Increment();
                                done(call, nullptr, 0, nullptr, 0,
                                     static_cast<grpc_status_code>(caller.status().code()),
                                     std::string(caller.status().message()).c_str());
                              });
  }

  const Tokens& tokens_;
  prometheus::Counter& refused_;
};

}  // namespace

std::shared_ptr<grpc::ServerCredentials> Gate(const Tokens& tokens, prometheus::Registry& registry) {
  return std::make_shared<GatedCredentials>(tokens, prometheus::BuildCounter()
                                                        .Name("understudy_calls_refused_total")
                                                        .Help("Calls without a valid token.")
                                                        .Register(registry)
                                                        .Add({}));
}

}  // namespace understudy::api

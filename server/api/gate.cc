#include "api/gate.h"

#include <absl/time/clock.h>
#include <grpc/grpc_security.h>
#include <prometheus/counter.h>

#include <array>
#include <cstdlib>
#include <span>
#include <utility>

#include "jobs/instruments.h"

namespace understudy::api {
namespace {

std::string_view View(const grpc_slice& slice) {
  return {reinterpret_cast<const char*>(GRPC_SLICE_START_PTR(slice)), GRPC_SLICE_LENGTH(slice)};
}

// gRPC's C++ layer allows a metadata processor only with TLS, but its core runs one for any credentials.
class GatedCredentials : public grpc::ServerCredentials {
 public:
  GatedCredentials(const Tokens& tokens, const Certificates* certificates, prometheus::Counter& refused)
      : tokens_(tokens), certificates_(certificates), refused_(refused) {}

  void SetAuthMetadataProcessor(const std::shared_ptr<grpc::AuthMetadataProcessor>&) override { std::abort(); }

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    grpc_server_credentials* credentials = certificates_ == nullptr
                                               ? grpc_insecure_server_credentials_create()
                                               : grpc_ssl_server_credentials_create_with_options(
                                                     grpc_ssl_server_credentials_create_options_using_config_fetcher(
                                                         GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE, Fetch, this));
    grpc_server_credentials_set_auth_metadata_processor(credentials, {.process = Process, .state = this});
    const int port = grpc_server_add_http2_port(server, address.c_str(), credentials);
    grpc_server_credentials_release(credentials);
    return port;
  }

  // Runs before each handshake, one at a time. gRPC chooses the certificate by the name that the client asks for.
  static grpc_ssl_certificate_config_reload_status Fetch(void* state, grpc_ssl_server_certificate_config** config) {
    auto& self = *static_cast<GatedCredentials*>(state);
    const auto current = self.certificates_->Current(absl::Now());
    if (std::exchange(self.fetched_, current) == current) return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    const std::array<grpc_ssl_pem_key_cert_pair, 2> pairs = {
        {{current->general.key.c_str(), current->general.chain.c_str()},
         {current->invited.key.c_str(), current->invited.chain.c_str()}}};
    // gRPC insists on roots for clients' certificates, though it asks for none.
    *config = grpc_ssl_server_certificate_config_create(current->invited.chain.c_str(), pairs.data(), pairs.size());
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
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
  const Certificates* const certificates_;
  std::shared_ptr<const Certificates::Pair> fetched_;
  prometheus::Counter& refused_;
};

}  // namespace

std::shared_ptr<grpc::ServerCredentials> Gate(const Tokens& tokens, const Certificates* certificates,
                                              prometheus::Registry& registry) {
  return std::make_shared<GatedCredentials>(
      tokens, certificates,
      jobs::AddCounter(registry, "understudy_calls_refused_total", "Calls without a valid token."));
}

}  // namespace understudy::api

// How others reach this server.
#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "api/address.h"

struct ssl_ctx_st;

namespace understudy::v1 {
class Invitation;
}  // namespace understudy::v1

namespace understudy::api {

// Any thread may use it.
class Site {
 public:
  Site(const Address& grpc, const Address& http) : grpc_(grpc), http_(http), hosts_{"localhost", "127.0.0.1", "::1"} {}

  // Once both listen.
  void SetPorts(uint16_t grpc, uint16_t http) {
    grpc_port_ = grpc;
    http_port_ = http;
  }

  // Every name and address that a browser may use, in lower case and without brackets or port.
  const std::vector<std::string>& hosts() const { return hosts_; }

  // Such as "https://lab.example.org:8080", for links.
  std::string ConsoleUrl() const;

  bool http_uses_tls() const { return false; }

  // Makes an SSL_CTX present whichever certificate is current at each handshake. This must outlive it.
  void Secure(ssl_ctx_st* context) const;

  // The certificate for browsers to install, in PEM. Empty unless the server made its own.
  std::string BrowserAuthority() const { return ""; }

  // Without its name and token.
  v1::Invitation Invitation() const;

 private:
  const Address grpc_;
  const Address http_;
  const std::vector<std::string> hosts_;
  std::atomic<uint16_t> grpc_port_ = 0;
  std::atomic<uint16_t> http_port_ = 0;
};

}  // namespace understudy::api

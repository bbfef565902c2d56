// How others reach this server: its names, its ports, and TLS on each port that is not loopback.
#pragma once

#include <array>
#include <atomic>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "api/address.h"
#include "api/certificates.h"
#include "api/site_options.h"
#include "store/database.h"

struct ssl_ctx_st;

namespace understudy::v1 {
class Invitation;
}  // namespace understudy::v1

namespace understudy::api {

// Any thread may use it.
class Site {
 public:
  // The first that needs an authority stores its key, and all servers of that database share it.
  static absl::StatusOr<std::unique_ptr<Site>> Make(const Address& grpc, const Address& http,
                                                    const SiteOptions& options, store::Database& database);
  ~Site();

  // Call it once both listen. Until this is destroyed, the account's own clients then find out how to connect.
  void SetPorts(uint16_t grpc, uint16_t http);

  // Every name and address that a browser may use, in lower case and without brackets or port.
  const std::vector<std::string>& hosts() const { return hosts_; }

  // Such as "https://lab.example.org:8080", for links.
  std::string ConsoleUrl() const;

  bool grpc_uses_tls() const { return !IsLoopback(grpc_); }
  bool http_uses_tls() const { return !IsLoopback(http_); }

  // Null unless a port uses TLS.
  const Certificates* certificates() const { return certificates_.get(); }

  // Makes an SSL_CTX present whichever certificate is current at each handshake. This must outlive it.
  void Secure(ssl_ctx_st* context) const;

  // The certificate for browsers to install, in PEM. Empty unless the server made its own.
  std::string BrowserAuthority() const { return certificates_ ? certificates_->browser_root() : ""; }

  // Without its name and token.
  v1::Invitation Invitation() const;

 private:
  Site() = default;

  std::string PublicAddress(const Address& listening, int index) const;

  Address grpc_;
  Address http_;
  std::vector<std::string> hosts_;
  std::vector<uint16_t> public_ports_;
  std::array<std::atomic<uint16_t>, 2> ports_{};
  std::unique_ptr<Certificates> certificates_;
  std::vector<std::filesystem::path> local_files_;
};

}  // namespace understudy::api

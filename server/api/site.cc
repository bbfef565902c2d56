#include "api/site.h"

#include <absl/time/clock.h>
#include <google/protobuf/util/json_util.h>
#include <openssl/ssl.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "api/account.h"
#include "store/authority.h"
#include "understudy/v1/access.pb.h"

namespace understudy::api {
namespace {

// Those given or else those in the lab's certificate, the addresses that it listens on, and loopback.
absl::StatusOr<std::vector<std::string>> FindHosts(const Address& grpc, const Address& http,
                                                   const SiteOptions& options) {
  std::vector<std::string> found = options.hosts;
  if (!options.certificate.empty()) {
    if (IsLoopback(grpc) && IsLoopback(http)) {
      return absl::InvalidArgumentError("--certificate has no use while both --listen and --http are loopback");
    }
    const absl::StatusOr<Identity> lab = ReadLabCertificate({options.certificate, options.key});
    if (!lab.ok()) return lab.status();
    found.insert(found.end(), lab->names.begin(), lab->names.end());
  }
  for (const Address& address : {grpc, http}) {
    if (!IsLoopback(address) && !IsWildcard(address)) found.push_back(address.host);
  }
  if (std::array<char, HOST_NAME_MAX + 1> name{}; found.empty() && (IsWildcard(grpc) || IsWildcard(http))) {
    if (gethostname(name.data(), name.size()) == 0 && ReadHost(name.data()).ok()) found.emplace_back(name.data());
  }
  found.insert(found.end(), {"localhost", "127.0.0.1", "::1"});
  std::vector<std::string> hosts;
  for (const std::string& text : found) {
    const absl::StatusOr<std::string> host = ReadHost(text);
    if (!host.ok()) return host.status();
    if (std::ranges::count(hosts, *host) == 0) hosts.push_back(*host);
  }
  return hosts;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Site>> Site::Make(const Address& grpc, const Address& http, const SiteOptions& options,
                                                 store::Database& database) {
  const auto hosts = FindHosts(grpc, http, options);
  if (!hosts.ok()) return hosts.status();
  std::unique_ptr<Site> site(new Site);
  site->grpc_ = grpc;
  site->http_ = http;
  site->hosts_ = *hosts;
  site->public_ports_ = options.public_ports;
  if (!site->grpc_uses_tls() && !site->http_uses_tls()) return site;

  const absl::StatusOr<std::string> key = store::KeepAuthorityKey(database, Authority::NewKey());
  if (!key.ok()) return key.status();
  const absl::StatusOr<Authority> authority = Authority::FromKey(*key);
  if (!authority.ok()) return authority.status();
  site->certificates_ =
      std::make_unique<Certificates>(*authority, *hosts, LabCertificate{options.certificate, options.key});
  return site;
}

Site::~Site() {
  std::error_code ignored;
  for (const std::filesystem::path& file : local_files_) std::filesystem::remove(file, ignored);
}

void Site::SetPorts(uint16_t grpc, uint16_t http) {
  ports_[0] = grpc;
  ports_[1] = http;
  const absl::StatusOr<std::filesystem::path> folder = AccountFolder("XDG_CONFIG_HOME", ".config");
  if (!folder.ok()) return;
  std::string text;
  std::ignore = google::protobuf::util::MessageToJsonString(Invitation(), &text);
  for (const std::string& host : hosts_) {
    const std::filesystem::path file = *folder / "local" / (ToString({.host = host, .port = grpc}) + ".json");
    std::error_code ignored;
    std::filesystem::remove(file, ignored);  // A server that was killed left it.
    if (!grpc_uses_tls()) continue;
    if (const absl::Status status = ReadOrMakeSecret(file, text).status(); !status.ok()) {
      return spdlog::warn("this account's clients will need an invitation: {}", std::string(status.message()));
    }
    local_files_.push_back(file);
  }
}

std::string Site::PublicAddress(const Address& listening, int index) const {
  return ToString({.host = IsLoopback(listening) ? listening.host : hosts_.front(),
                   .port = public_ports_.empty() ? ports_.at(index).load() : public_ports_.at(index)});
}

std::string Site::ConsoleUrl() const { return (http_uses_tls() ? "https://" : "http://") + PublicAddress(http_, 1); }

void Site::Secure(SSL_CTX* context) const {
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  const auto choose = [](SSL* connection, void* certificates) -> int {
    const auto current = static_cast<const Certificates*>(certificates)->Current(absl::Now());
    const char* name = SSL_get_servername(connection, TLSEXT_NAMETYPE_host_name);
    return Present(name != nullptr && std::string_view(name) == kInvitedName ? current->invited : current->general,
                   connection);
  };
  SSL_CTX_set_cert_cb(context, choose, certificates_.get());
}

v1::Invitation Site::Invitation() const {
  v1::Invitation invitation;
  invitation.set_address(PublicAddress(grpc_, 0));
  invitation.set_console(ConsoleUrl());
  if (grpc_uses_tls()) invitation.set_authority(certificates_->invited_root());
  return invitation;
}

}  // namespace understudy::api

#include "api/http_origin.h"

#include <absl/strings/ascii.h>
#include <arpa/inet.h>

#include <algorithm>

#include "wire/error.h"

namespace understudy::api {
namespace {

bool IsOurs(const std::string& host, const std::vector<std::string>& names) {
  in6_addr address{};
  if (host.starts_with('[')) return inet_pton(AF_INET6, host.substr(1, host.find(']') - 1).c_str(), &address) == 1;
  const std::string name = host.substr(0, host.find(':'));
  return inet_pton(AF_INET, name.c_str(), &address) == 1 || std::ranges::find(names, name) != names.end();
}

}  // namespace

absl::Status CheckOrigin(const HttpRequest& request, const std::vector<std::string>& names) {
  const std::string host = absl::AsciiStrToLower(request.host);
  if (!IsOurs(host, names)) {
    return wire::Failure(absl::StatusCode::kPermissionDenied, "HOST_UNKNOWN",
                         "this server does not go by that name; use its IP address, or start it with --host NAME");
  }
  if (!request.origin.empty() && request.origin != "http://" + host && request.origin != "https://" + host) {
    return wire::Failure(absl::StatusCode::kPermissionDenied, "ORIGIN_FOREIGN",
                         "only this server's own pages may call it from a browser");
  }
  return absl::OkStatus();
}

}  // namespace understudy::api

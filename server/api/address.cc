#include "api/address.h"

#include <absl/strings/numbers.h>
#include <arpa/inet.h>
#include <fmt/format.h>

namespace understudy::api {
namespace {

bool IsLoopback(const std::string& host) {
  in_addr v4{};
  in6_addr v6{};
  if (inet_pton(AF_INET, host.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  return inet_pton(AF_INET6, host.c_str(), &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6);
}

}  // namespace

std::string ToString(const Address& address) {
  return address.host.find(':') == std::string::npos ? fmt::format("{}:{}", address.host, address.port)
                                                     : fmt::format("[{}]:{}", address.host, address.port);
}

absl::StatusOr<Address> ReadLoopbackAddress(const std::string& text) {
  const size_t colon = text.rfind(':');
  uint32_t port = 0;
  if (colon == std::string::npos || !absl::SimpleAtoi(text.substr(colon + 1), &port) || port > UINT16_MAX) {
    return absl::InvalidArgumentError(fmt::format("'{}' is not HOST:PORT, such as 127.0.0.1:50051", text));
  }
  std::string host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host == "localhost") host = "127.0.0.1";
  if (!IsLoopback(host)) {
    return absl::InvalidArgumentError(fmt::format(
        "'{}' is not a loopback address. This server has no TLS, so tokens and data would cross the network in clear: "
        "listen on 127.0.0.1, and reach it from other machines through an SSH tunnel",
        text));
  }
  return Address{.host = host, .port = static_cast<uint16_t>(port)};
}

}  // namespace understudy::api

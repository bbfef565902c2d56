#include "api/address.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>

namespace understudy::api {
namespace {

std::string Unbracketed(const std::string& host) {
  return host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;
}

}  // namespace

std::string ToString(const Address& address) {
  return address.host.find(':') == std::string::npos ? fmt::format("{}:{}", address.host, address.port)
                                                     : fmt::format("[{}]:{}", address.host, address.port);
}

absl::StatusOr<Address> ReadAddress(const std::string& text) {
  const size_t colon = text.rfind(':');
  uint32_t port = 0;
  if (colon == std::string::npos || !absl::SimpleAtoi(text.substr(colon + 1), &port) || port > UINT16_MAX) {
    return absl::InvalidArgumentError(fmt::format("'{}' is not HOST:PORT, such as 127.0.0.1:50051", text));
  }
  std::string host = Unbracketed(text.substr(0, colon));
  if (host == "localhost") host = "127.0.0.1";
  if (!IsIpAddress(host)) {
    return absl::InvalidArgumentError(fmt::format(
        "'{}' needs an IP address, such as 0.0.0.0 for all of this machine's; give its name with --host", text));
  }
  return Address{.host = host, .port = static_cast<uint16_t>(port)};
}

bool IsLoopback(const Address& address) {
  in_addr v4{};
  in6_addr v6{};
  const char* host = address.host.c_str();
  if (inet_pton(AF_INET, host, &v4) == 1) return ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  return inet_pton(AF_INET6, host, &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6);
}

bool IsWildcard(const Address& address) { return address.host.find_first_not_of("0.:") == std::string::npos; }

bool IsIpAddress(const std::string& host) {
  in6_addr bytes{};
  return inet_pton(AF_INET, host.c_str(), &bytes) == 1 || inet_pton(AF_INET6, host.c_str(), &bytes) == 1;
}

absl::StatusOr<std::string> ReadHost(const std::string& text) {
  const std::string host = absl::AsciiStrToLower(Unbracketed(std::string(absl::StripAsciiWhitespace(text))));
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '.'; };
  const bool is_name = !host.empty() && absl::ascii_isalnum(host.front()) && absl::ascii_isalnum(host.back()) &&
                       std::ranges::all_of(host, allowed);
  if (is_name || IsIpAddress(host)) return host;
  return absl::InvalidArgumentError(
      fmt::format("'{}' is not a host's name or address, such as lab.example.org, without a port", text));
}

}  // namespace understudy::api

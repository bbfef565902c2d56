#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>

namespace understudy::api {

struct Address {
  std::string host;   // An IPv4 or IPv6 address.
  uint16_t port = 0;  // 0 for any that is free.
};

// HOST:PORT, with an IPv6 host in brackets.
std::string ToString(const Address& address);

// Refuses an address that another machine could reach: without TLS, tokens would cross the network in clear.
absl::StatusOr<Address> ReadLoopbackAddress(const std::string& text);

}  // namespace understudy::api

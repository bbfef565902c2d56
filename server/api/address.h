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

absl::StatusOr<Address> ReadAddress(const std::string& text);

// Whether no other machine can reach it.
bool IsLoopback(const Address& address);
// Whether it stands for every address of the machine.
bool IsWildcard(const Address& address);

bool IsIpAddress(const std::string& host);
// A DNS name or an IP address, in lower case and without brackets.
absl::StatusOr<std::string> ReadHost(const std::string& text);

}  // namespace understudy::api

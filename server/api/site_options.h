#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace understudy::api {

struct SiteOptions {
  std::vector<std::string> hosts;      // By which others know this machine. The first goes into links and invitations.
  std::vector<uint16_t> public_ports;  // Of gRPC and HTTP, if others are forwarded to ours.
  std::filesystem::path certificate;   // The lab's, if it has one.
  std::filesystem::path key;
};

}  // namespace understudy::api

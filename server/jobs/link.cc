#include "jobs/link.h"

#include <sys/socket.h>

#include <cerrno>

namespace understudy::jobs {
namespace {

struct Prefix {
  FrameHeader header;
  size_t size = 0;
};

// Repeats a send or a receive until all `size` bytes have moved.
bool Move(auto* data, size_t size, const auto& transfer) {
  while (size > 0) {
    const ssize_t moved = transfer(data, size);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    data += moved;
    size -= moved;
  }
  return true;
}

}  // namespace

bool Send(int socket, const FrameHeader& header, std::string_view message) {
  const Prefix prefix{.header = header, .size = message.size()};
  // One write wakes the reader once.
  const std::string bytes = std::string(reinterpret_cast<const char*>(&prefix), sizeof prefix).append(message);
  return Move(bytes.data(), bytes.size(),
              [&](const char* data, size_t size) { return send(socket, data, size, MSG_NOSIGNAL); });
}

std::optional<Frame> Receive(int socket) {
  const auto receive = [&](char* data, size_t size) { return recv(socket, data, size, MSG_WAITALL); };
  Prefix prefix;
  if (!Move(reinterpret_cast<char*>(&prefix), sizeof prefix, receive)) return std::nullopt;
  Frame frame{prefix.header, std::string(prefix.size, '\0')};
  if (!Move(frame.message.data(), prefix.size, receive)) return std::nullopt;
  return frame;
}

}  // namespace understudy::jobs

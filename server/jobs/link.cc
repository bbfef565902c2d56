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

void AppendFrame(const FrameHeader& header, std::string_view message, std::string& frames) {
  const Prefix prefix{.header = header, .size = message.size()};
  frames.append(reinterpret_cast<const char*>(&prefix), sizeof prefix).append(message);
}

bool SendFrames(int socket, std::string_view frames) {
  return Move(frames.data(), frames.size(),
              [&](const char* data, size_t size) { return send(socket, data, size, MSG_NOSIGNAL); });
}

bool Send(int socket, const FrameHeader& header, std::string_view message) {
  std::string frame;
  AppendFrame(header, message, frame);
  return SendFrames(socket, frame);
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

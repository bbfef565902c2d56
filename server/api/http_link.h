// A TCP connection, with or without TLS, as one stream for Beast. Its handlers are all of one type, so that Beast's
// templates are compiled once and OpenSSL's apart from them.
#pragma once

#include <absl/functional/any_invocable.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/container/static_vector.hpp>
#include <memory>
#include <utility>

#include "api/http_server.h"

namespace boost::asio::ssl {
class context;
}  // namespace boost::asio::ssl

namespace understudy::api {

// Null for plain HTTP.
std::shared_ptr<boost::asio::ssl::context> MakeTlsContext(const HttpOptions& options);

// For one thread. Copies are handles on the same connection.
class HttpLink {
 public:
  using Done = absl::AnyInvocable<void(boost::system::error_code, size_t)>;
  using executor_type = boost::asio::ip::tcp::socket::executor_type;

  explicit HttpLink(boost::asio::ip::tcp::socket socket);

  // Ends once the client sends anything or leaves, and takes nothing.
  void Peek(Done done);
  // Shakes hands if the client begins with TLS. Otherwise the link stays plain.
  void Secure(boost::asio::ssl::context& tls, Done done);
  bool secure() const;

  void StopSending();
  void Close();

  // What Beast asks of a stream.
  executor_type get_executor();

  template <class Buffers, class Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    const auto parts = Parts<boost::asio::mutable_buffer>(buffers);
    Read(parts.empty() ? boost::asio::mutable_buffer() : parts.front(), std::forward<Handler>(handler));
  }

  template <class Buffers, class Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    const auto parts = Parts<boost::asio::const_buffer>(buffers);
    Write(parts, std::forward<Handler>(handler));
  }

 private:
  struct State;
  template <class Buffer>
  using Few = boost::container::static_vector<Buffer, 32>;

  // The first few that are not empty.
  template <class Buffer, class Buffers>
  static Few<Buffer> Parts(const Buffers& buffers) {
    Few<Buffer> parts;
    const auto end = boost::asio::buffer_sequence_end(buffers);
    for (auto next = boost::asio::buffer_sequence_begin(buffers); next != end && parts.size() < parts.capacity();
         ++next) {
      if (const Buffer part(*next); part.size() > 0) parts.push_back(part);
    }
    return parts;
  }

  void Read(boost::asio::mutable_buffer buffer, Done done);
  void Write(const Few<boost::asio::const_buffer>& buffers, Done done);

  std::shared_ptr<State> state_;
};

}  // namespace understudy::api

#include "api/http_link.h"

#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <optional>

namespace understudy::api {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

std::shared_ptr<asio::ssl::context> MakeTlsContext(const HttpOptions& options) {
  if (!options.secure) return nullptr;
  auto context = std::make_shared<asio::ssl::context>(asio::ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(context->native_handle(), TLS1_2_VERSION);
  options.secure(context->native_handle());
  return context;
}

struct HttpLink::State {
  tcp::socket socket;
  std::optional<asio::ssl::stream<tcp::socket&>> tls;
  unsigned char peeked = 0;
};

HttpLink::HttpLink(tcp::socket socket) : state_(std::make_shared<State>(State{.socket = std::move(socket)})) {
  error_code ignored;
  state_->socket.set_option(tcp::no_delay(true), ignored);  // Without it a small message's round trip takes 44 ms.
}

void HttpLink::Peek(Done done) {
  state_->socket.async_receive(asio::buffer(&state_->peeked, 1), tcp::socket::message_peek, std::move(done));
}

void HttpLink::Secure(asio::ssl::context& tls, Done done) {
  Peek([state = state_, &tls, done = std::move(done)](error_code error, size_t) mutable {
    if (error || state->peeked != SSL3_RT_HANDSHAKE) return done(error, 0);
    state->tls.emplace(state->socket, tls)
        .async_handshake(asio::ssl::stream_base::server,
                         [done = std::move(done)](error_code error) mutable { done(error, 0); });
  });
}

bool HttpLink::secure() const { return state_->tls.has_value(); }

void HttpLink::StopSending() {
  error_code ignored;
  state_->socket.shutdown(tcp::socket::shutdown_send, ignored);
}

void HttpLink::Close() {
  error_code ignored;
  state_->socket.close(ignored);
}

HttpLink::executor_type HttpLink::get_executor() { return state_->socket.get_executor(); }

void HttpLink::Read(asio::mutable_buffer buffer, Done done) {
  if (secure()) return state_->tls->async_read_some(buffer, std::move(done));
  state_->socket.async_read_some(buffer, std::move(done));
}

void HttpLink::Write(const Few<asio::const_buffer>& buffers, Done done) {
  if (secure()) return state_->tls->async_write_some(buffers, std::move(done));
  state_->socket.async_write_some(buffers, std::move(done));
}

}  // namespace understudy::api

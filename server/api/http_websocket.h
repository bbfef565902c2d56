// One WebSocket. It is part of http_server.cc, so that Beast is compiled once.
#pragma once

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <chrono>
#include <memory>
#include <string>
#include <utility>

#include "api/http_link.h"
#include "api/http_message.h"

namespace understudy::api {

// Beast finds these two by their names.
inline void beast_close_socket(HttpLink& link) { link.Close(); }

template <class Handler>
void async_teardown(boost::beast::role_type, HttpLink& link, Handler&& handler) {
  link.StopSending();
  boost::asio::post(link.get_executor(), [handler = std::forward<Handler>(handler)]() mutable { handler({}); });
}

// Carries a conversation, one message at a time each way, so a slow end holds the other back and nothing piles up.
class WebSocket : public std::enable_shared_from_this<WebSocket> {
 public:
  // Text is heard in `pool`.
  WebSocket(const HttpLink& link, std::shared_ptr<Conversation> conversation, boost::asio::thread_pool& pool)
      : socket_(link), conversation_(std::move(conversation)), pool_(pool) {}

  template <class Request>
  void Accept(const Request& request) {
    namespace websocket = boost::beast::websocket;
    socket_.set_option(websocket::stream_base::timeout{
        .handshake_timeout = kPatience, .idle_timeout = kPatience, .keep_alive_pings = true});
    socket_.set_option(websocket::stream_base::decorator([format = conversation_->format()](auto& response) {
      if (!format.empty()) response.set(boost::beast::http::field::sec_websocket_protocol, format);
    }));
    socket_.read_message_max(kLargestHttpMessage);
    socket_.auto_fragment(false);
    socket_.async_accept(request, [self = shared_from_this()](Error error) {
      if (error) return self->conversation_->Abandon();
      self->Listen();
      self->Speak();
    });
  }

 private:
  using Error = boost::system::error_code;

  static constexpr std::chrono::seconds kPatience{60};  // With a client that answers no ping.

  void Listen() {
    socket_.async_read(heard_, [self = shared_from_this()](Error error, size_t) {
      if (error) return self->conversation_->Abandon();
      const bool binary = self->socket_.got_binary();
      const auto hear = [self, binary] {
        std::string data = boost::beast::buffers_to_string(self->heard_.data());
        self->heard_.clear();
        self->heard_.shrink_to_fit();
        self->conversation_->Hear(std::move(data), binary, [self] {
          boost::asio::post(self->socket_.get_executor(), [self] { self->Listen(); });
        });
      };
      binary ? hear() : boost::asio::post(self->pool_, hear);
    });
  }

  void Speak() {
    conversation_->Speak([self = shared_from_this()](Conversation::Piece piece) {
      self->piece_ = std::move(piece);
      boost::asio::post(self->socket_.get_executor(), [self] { self->Write(); });
    });
  }

  void Write() {
    if (piece_.last && piece_.data.empty()) return Close();
    socket_.binary(piece_.binary);
    socket_.async_write(boost::asio::buffer(piece_.data), [self = shared_from_this()](Error error, size_t) {
      if (error) return self->conversation_->Abandon();
      self->piece_.last ? self->Close() : self->Speak();
    });
  }

  void Close() {
    if (!socket_.is_open()) return;
    socket_.async_close(static_cast<uint16_t>(piece_.status), [self = shared_from_this()](Error) {});
  }

  boost::beast::websocket::stream<HttpLink, /*deflateSupported=*/false> socket_;
  const std::shared_ptr<Conversation> conversation_;
  boost::asio::thread_pool& pool_;
  boost::beast::flat_buffer heard_;
  Conversation::Piece piece_;
};

}  // namespace understudy::api

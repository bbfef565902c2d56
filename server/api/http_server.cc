#include "api/http_server.h"

#include <fmt/format.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <chrono>
#include <thread>
#include <utility>

namespace understudy::api {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::chrono::seconds kTimeForExchange(10);

// One request and its response.
class Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  Exchange(tcp::socket socket, const HttpHandler& handler)
      : socket_(std::move(socket)), deadline_(socket_.get_executor(), kTimeForExchange), handler_(handler) {}

  void Start() {
    deadline_.async_wait([weak = weak_from_this()](error_code) {
      error_code ignored;
      if (const auto self = weak.lock()) self->socket_.close(ignored);
    });
    http::async_read(socket_, buffer_, request_, [self = shared_from_this()](error_code error, size_t) {
      if (!error) self->Respond();
    });
  }

 private:
  void Respond() {
    const bool head = request_.method() == http::verb::head;
    const auto target = request_.target();
    HttpResponse answer = handler_({.method = head ? "GET" : std::string(request_.method_string()),
                                    .path = std::string(target.substr(0, target.find('?'))),
                                    .authorization = std::string(request_[http::field::authorization])});
    response_.result(answer.status);
    response_.keep_alive(false);
    response_.set(http::field::content_type, answer.content_type);
    for (const auto& [name, value] : answer.headers) response_.set(name, value);
    response_.content_length(answer.body.size());
    if (!head) response_.body() = std::move(answer.body);
    http::async_write(socket_, response_, [self = shared_from_this()](error_code, size_t) {});
  }

  tcp::socket socket_;
  asio::steady_timer deadline_;
  const HttpHandler& handler_;
  boost::beast::flat_buffer buffer_;
  http::request<http::string_body> request_;
  http::response<http::string_body> response_;
};

class BeastServer final : public HttpServer {
 public:
  BeastServer(const Address& address, HttpHandler handler)
      : handler_(std::move(handler)),
        acceptor_(context_, {asio::ip::make_address(address.host), address.port}),
        address_{.host = address.host, .port = acceptor_.local_endpoint().port()} {
    Accept();
    thread_ = std::jthread([this] { context_.run(); });
  }
  ~BeastServer() override { context_.stop(); }

  Address address() const override { return address_; }

 private:
  void Accept() {
    acceptor_.async_accept([this](error_code error, tcp::socket socket) {
      if (error) {
        // Out of file descriptors, most likely: trying again at once would spin.
        pause_.expires_after(std::chrono::milliseconds(100));
        pause_.async_wait([this](error_code) { Accept(); });
        return;
      }
      socket.set_option(tcp::no_delay(true), error);
      std::make_shared<Exchange>(std::move(socket), handler_)->Start();
      Accept();
    });
  }

  const HttpHandler handler_;
  asio::io_context context_;
  tcp::acceptor acceptor_;
  asio::steady_timer pause_{context_};
  const Address address_;
  std::jthread thread_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const Address& address, HttpHandler handler) {
  try {
    return std::make_unique<BeastServer>(address, std::move(handler));
  } catch (const boost::system::system_error& error) {
    return absl::UnavailableError(fmt::format("cannot listen on {}: {}; choose another address with --http",
                                              ToString(address), error.code().message()));
  }
}

}  // namespace understudy::api

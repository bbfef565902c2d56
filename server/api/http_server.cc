#include "api/http_server.h"

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <chrono>
#include <list>
#include <optional>
#include <sstream>
#include <thread>
#include <utility>

#include "api/http_link.h"
#include "api/http_websocket.h"

namespace understudy::api {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::chrono::seconds kTimeForHead(30);
constexpr std::chrono::seconds kTimeForBody(300);  // Also for each piece of a response.
constexpr std::chrono::seconds kTimeToLeave(5);
constexpr uint32_t kLargestHead = 16 << 10;
constexpr size_t kMostStrangers = 256;
constexpr size_t kPoolThreads = 8;

// What a server's connections share.
struct Commons {
  HttpHandler handler;
  std::shared_ptr<asio::ssl::context> tls;
  // Connections that are not in a conversation, and so may have shown no token; the oldest first. When there are too
  // many, that one is closed, so that they can never keep a new one out.
  std::list<HttpLink> strangers;
  asio::thread_pool pool{kPoolThreads};
};

// Requests and their responses, one after another. It lives for as long as it waits for something.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(tcp::socket socket, Commons& commons)
      : link_(std::move(socket)), deadline_(link_.get_executor()), commons_(commons) {}

  void Start() {
    if (!commons_.tls) return ReadHead();
    BecomeStranger();
    Allow(kTimeForHead);
    link_.Secure(*commons_.tls, Then(&Connection::ReadHead));
  }

 private:
  using Step = void (Connection::*)();

  HttpLink::Done Then(Step next) {
    return [self = shared_from_this(), next](error_code error, size_t) { error ? self->Close() : (*self.*next)(); };
  }

  void Allow(std::chrono::seconds time) {
    deadline_.expires_after(time);
    deadline_.async_wait([weak = weak_from_this()](error_code cancelled) {
      if (const auto self = weak.lock(); self && !cancelled) self->link_.Close();
    });
  }

  void BecomeStranger() {
    StopBeingStranger();
    place_ = commons_.strangers.insert(commons_.strangers.end(), link_);
    if (commons_.strangers.size() > kMostStrangers) {
      std::prev(commons_.strangers.end(), kMostStrangers + 1)->Close();  // Any before it are closed already.
    }
  }

  void StopBeingStranger() {
    if (place_) commons_.strangers.erase(*std::exchange(place_, std::nullopt));
  }

  void Close() {
    StopBeingStranger();
    link_.Close();
    if (conversation_) conversation_->Abandon();
  }

  void ReadHead() {
    BecomeStranger();
    Allow(kTimeForHead);
    parser_.emplace();
    parser_->header_limit(kLargestHead);
    parser_->body_limit(kLargestHttpMessage);
    http::async_read_header(link_, buffer_, *parser_, AfterReading(&Connection::Consult));
  }

  HttpLink::Done AfterReading(Step next) {
    return [self = shared_from_this(), next](error_code error, size_t) {
      if (error && self->conversation_) self->conversation_->Abandon();
      if (error == http::error::body_limit) {
        return self->Respond({.status = 413, .body = fmt::format("at most {} MiB\n", kLargestHttpMessage >> 20)});
      }
      if (error == http::error::header_limit) {
        return self->Respond({.status = 431, .body = fmt::format("at most {} KiB of headers\n", kLargestHead >> 10)});
      }
      error ? self->Close() : (*self.*next)();
    };
  }

  std::string Header(http::field name) const { return std::string(parser_->get()[name]); }
  bool head_only() const { return parser_->get().method() == http::verb::head; }

  HttpRequest Describe() const {
    const auto& request = parser_->get();
    return {.method = head_only() ? "GET" : std::string(request.method_string()),
            .path = std::string(request.target().substr(0, request.target().find('?'))),
            .host = Header(http::field::host),
            .origin = Header(http::field::origin),
            .authorization = Header(http::field::authorization),
            .content_type = Header(http::field::content_type),
            .websocket = boost::beast::websocket::is_upgrade(request),
            .protocols =
                absl::StrSplit(Header(http::field::sec_websocket_protocol), absl::ByAnyChar(", "), absl::SkipEmpty())};
  }

  void Consult() {
    if (commons_.tls && !link_.secure()) {
      return Respond({.status = 400, .body = "this port speaks TLS: begin the address with https://\n"});
    }
    asio::post(commons_.pool, [self = shared_from_this(), request = Describe()] {
      HttpAnswer answer = self->commons_.handler(request);
      asio::post(self->link_.get_executor(), [self, answer = std::move(answer)]() mutable {
        if (auto* response = std::get_if<HttpResponse>(&answer)) return self->Respond(*response);
        self->Converse(std::get<std::shared_ptr<Conversation>>(std::move(answer)));
      });
    });
  }

  // Puts a response's head in `out_`. Without a length, its body comes in chunks.
  void Begin(const HttpResponse& answer, std::optional<size_t> length) {
    keep_alive_ = parser_->is_done() && parser_->keep_alive();
    http::response<http::string_body> head;
    head.result(answer.status);
    head.keep_alive(keep_alive_);
    head.set(http::field::content_type, answer.content_type);
    head.set("X-Content-Type-Options", "nosniff");
    head.set(http::field::cache_control, "no-store");
    for (const auto& [name, value] : answer.headers) head.set(name, value);
    length ? head.content_length(*length) : head.chunked(true);
    out_ = (std::ostringstream() << head.base()).str();
  }

  void Send(Step next) {
    Allow(kTimeForBody);
    asio::async_write(link_, asio::buffer(out_), Then(next));
  }

  void Respond(const HttpResponse& answer) {
    Begin(answer, answer.body.size());
    if (!head_only()) out_ += answer.body;
    Send(&Connection::EndResponse);
  }

  void EndResponse() {
    conversation_ = nullptr;
    out_ = std::string();
    if (keep_alive_) return ReadHead();
    link_.StopSending();
    BecomeStranger();
    Allow(kTimeToLeave);
    Linger();
  }

  // Closing with some of the request unread would reset the connection, and the client might lose the response.
  void Linger() {
    buffer_.clear();
    link_.async_read_some(buffer_.prepare(kLargestHead), Then(&Connection::Linger));
  }

  void Converse(std::shared_ptr<Conversation> conversation) {
    StopBeingStranger();
    if (boost::beast::websocket::is_upgrade(parser_->get())) {
      deadline_.cancel();
      return std::make_shared<WebSocket>(link_, std::move(conversation), commons_.pool)->Accept(parser_->get());
    }
    conversation_ = std::move(conversation);
    if (!absl::EqualsIgnoreCase(Header(http::field::expect), "100-continue")) return ReadBody();
    out_ = "HTTP/1.1 100 Continue\r\n\r\n";
    Send(&Connection::ReadBody);
  }

  void ReadBody() {
    Allow(kTimeForBody);
    buffer_.reserve(64 << 10);  // Beast reads no more at a time than its buffer holds.
    http::async_read(link_, buffer_, *parser_, AfterReading(&Connection::PassBody));
  }

  void PassBody() {
    asio::post(commons_.pool, [conversation = conversation_, body = std::move(parser_->get().body())]() mutable {
      conversation->Hear(std::move(body), false, [] {});
    });
    link_.Peek([self = shared_from_this(), weak = std::weak_ptr(conversation_)](error_code, size_t) {
      if (const auto conversation = weak.lock()) conversation->Abandon();
    });
    begun_ = false;
    Speak();
  }

  void Speak() {
    deadline_.cancel();
    conversation_->Speak([self = shared_from_this()](Conversation::Piece piece) {
      asio::post(self->link_.get_executor(), [self, piece = std::move(piece)]() mutable { self->Write(piece); });
    });
  }

  void Write(Conversation::Piece& piece) {
    out_.clear();
    if (!std::exchange(begun_, true)) {
      HttpResponse answer{.status = piece.status,
                          .content_type = piece.binary ? conversation_->format() : "application/json"};
      if (piece.last) {
        answer.body = std::move(piece.data);
        return Respond(answer);
      }
      Begin(answer, std::nullopt);
    }
    if (!piece.data.empty()) out_ += fmt::format("{:x}\r\n{}\r\n", piece.data.size(), piece.data);
    if (piece.last) out_ += "0\r\n\r\n";
    Send(piece.last ? &Connection::EndResponse : &Connection::Speak);
  }

  HttpLink link_;
  asio::steady_timer deadline_;
  Commons& commons_;
  std::optional<std::list<HttpLink>::iterator> place_;  // Among the strangers.
  boost::beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;
  std::shared_ptr<Conversation> conversation_;
  std::string out_;
  bool begun_ = false;  // Whether the conversation's response has its head.
  bool keep_alive_ = false;
};

class BeastServer final : public HttpServer {
 public:
  BeastServer(const HttpOptions& options, HttpHandler handler)
      : commons_{.handler = std::move(handler), .tls = MakeTlsContext(options)},
        acceptor_(context_, {asio::ip::make_address(options.address.host), options.address.port}),
        address_{.host = options.address.host, .port = acceptor_.local_endpoint().port()} {
    Accept();
    thread_ = std::thread([this] { context_.run(); });
  }

  ~BeastServer() override {
    context_.stop();
    thread_.join();
    commons_.pool.join();
    commons_.handler = nullptr;
  }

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
      std::make_shared<Connection>(std::move(socket), commons_)->Start();
      Accept();
    });
  }

  asio::io_context context_;
  Commons commons_;
  tcp::acceptor acceptor_;
  asio::steady_timer pause_{context_};
  const Address address_;
  std::thread thread_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const HttpOptions& options, HttpHandler handler) {
  try {
    return std::make_unique<BeastServer>(options, std::move(handler));
  } catch (const boost::system::system_error& error) {
    return absl::UnavailableError(fmt::format("cannot listen on {}: {}; choose another address with --http",
                                              ToString(options.address), error.code().message()));
  }
}

}  // namespace understudy::api

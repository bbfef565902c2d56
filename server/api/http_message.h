// What passes between the HTTP server and whatever answers its requests.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace understudy::api {

// The most bytes in a request's body, or in one message of a WebSocket.
inline constexpr size_t kLargestHttpMessage = 64 << 20;

// A request's head. Its body is read only if the answer is a Conversation.
struct HttpRequest {
  std::string method;  // GET for HEAD.
  std::string path;    // Without the query.
  std::string host;    // As its header has it, with any port.
  std::string origin;
  std::string authorization;
  std::string content_type;
  bool websocket = false;
  std::vector<std::string> protocols;  // The subprotocols that a WebSocket offers.
};

struct HttpResponse {
  unsigned status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
  std::map<std::string, std::string> headers;
};

// An answer that takes time, for which no thread waits. Each callback is called once, on any thread.
class Conversation {
 public:
  // A WebSocket's message, or the next part of a response's body.
  struct Piece {
    std::string data;  // Nothing is sent for an empty last piece.
    bool binary = false;
    bool last = false;
    unsigned status = 200;  // That of a response, in its first piece; a WebSocket's close code, in its last.
  };

  virtual ~Conversation() = default;

  // The subprotocol that a WebSocket accepts, or the content type of a response whose pieces are binary. Others are
  // JSON.
  virtual std::string format() const = 0;
  // Takes a request's whole body, as text, or a WebSocket's next message. Text may take long.
  virtual void Hear(std::string data, bool binary, std::function<void()> ready_for_more) = 0;
  // Asks for the next piece. Not again until that has come, and not after the last.
  virtual void Speak(std::function<void(Piece)> deliver) = 0;
  // The client has gone. A piece that was asked for still comes. Harmless after the last.
  virtual void Abandon() = 0;
};

using HttpAnswer = std::variant<HttpResponse, std::shared_ptr<Conversation>>;

// Runs on any of a few threads, and may wait for the database.
using HttpHandler = std::function<HttpAnswer(const HttpRequest&)>;

}  // namespace understudy::api

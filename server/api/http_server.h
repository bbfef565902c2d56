// HTTP and WebSockets, for as long as this lives. One thread serves every connection and waits for none. Only its
// source file includes Beast, which is slow to compile.
#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <memory>

#include "api/address.h"
#include "api/http_message.h"

struct ssl_ctx_st;

namespace understudy::api {

struct HttpOptions {
  Address address;
  // Gives a TLS context its certificate. Null for plain HTTP.
  std::function<void(ssl_ctx_st*)> secure;
};

class HttpServer {
 public:
  // The handler is destroyed once the connections have stopped, and must then call back no more.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(const HttpOptions& options, HttpHandler handler);
  virtual ~HttpServer() = default;

  virtual Address address() const = 0;
};

}  // namespace understudy::api

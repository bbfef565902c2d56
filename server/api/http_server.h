// HTTP on a thread of its own, for as long as this lives. Only its source file includes Beast, which is slow to
// compile.
#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "api/address.h"

namespace understudy::api {

struct HttpRequest {
  std::string method;  // GET for HEAD.
  std::string path;    // Without the query.
  std::string authorization;
};

struct HttpResponse {
  unsigned status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
  std::map<std::string, std::string> headers;
};

// Every connection waits while it runs.
using HttpHandler = std::function<HttpResponse(const HttpRequest&)>;

class HttpServer {
 public:
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(const Address& address, HttpHandler handler);
  virtual ~HttpServer() = default;

  virtual Address address() const = 0;
};

}  // namespace understudy::api

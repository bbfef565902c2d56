#include "api/http_routes.h"

#include <prometheus/text_serializer.h>

#include "api/permissions.h"
#include "live/streams.h"

namespace understudy::api {
namespace {

HttpResponse Refusal(unsigned code, const absl::Status& status) {
  return {.status = code, .body = std::string(status.message()) + "\n"};
}

HttpResponse Health(const Backend& backend) {
  if (backend.queue.board().closed()) return {.status = 503, .body = "stopping\n"};
  if (!backend.queue.List(v1::Job::STATE_UNSPECIFIED, 0, 1).ok()) return {.status = 503, .body = "no database\n"};
  return {.body = "ok\n"};
}

HttpResponse Metrics(const Backend& backend, const prometheus::Registry& registry, const HttpRequest& request) {
  const absl::StatusOr<Caller> caller = backend.tokens.Authenticate(request.authorization);
  if (!caller.ok()) {
    HttpResponse response = Refusal(401, caller.status());
    response.headers["WWW-Authenticate"] = "Bearer";
    return response;
  }
  if (const absl::Status status = Authorize(*caller, "/metrics"); !status.ok()) return Refusal(403, status);
  if (const absl::Status status = backend.queue.Measure(); !status.ok()) return Refusal(503, status);
  backend.streams.metrics().Publish();
  return {.body = prometheus::TextSerializer().Serialize(registry.Collect()),
          .content_type = "text/plain; version=0.0.4; charset=utf-8"};
}

}  // namespace

HttpHandler HttpRoutes(const Backend& backend, const prometheus::Registry& registry) {
  return [backend, &registry](const HttpRequest& request) -> HttpResponse {
    if (request.method != "GET") return {.status = 405, .body = "use GET\n", .headers = {{"Allow", "GET, HEAD"}}};
    if (request.path == "/healthz") return Health(backend);
    if (request.path == "/metrics") return Metrics(backend, registry, request);
    return {.status = 404, .body = "this port serves /healthz and /metrics\n"};
  };
}

}  // namespace understudy::api
